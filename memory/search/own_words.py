"""What the asker once said of themselves that bears on the advice that they want now.

"I can't eat gluten" is no answer to "where shall we have dinner?", and shares no word with it, so the ranker passes it
over. It is found by looking at one person's lines alone, and at what sets each apart from the rest of them.
"""

import math

import numpy as np

from athena.core import sql
from athena.core.rows import Columns
from channels_app.models import Message
from memory.audience import may_be_shown
from memory.search.index import Trait
from memory.search.request import Search
from memory.search.stances import LIMIT, SEEKS_ADVICE, TASTE
from memory.search.terms import subject_terms
from memory.search.vectors import literal

LINES_COMPARED, LINES_READ, LINES_KEPT = 2000, 150, 10
PLAIN_LENGTH = 16  # terms; a longer line is more often a story than a statement
LEAST_SCORE = 0.75

_MESSAGE = Columns(Message, "channel")
# A person's lines all resemble each other, so what a line shares with their mean is taken off its closeness.
_CLOSEST = f"""
WITH said AS MATERIALIZED (
    SELECT message_id, traits, cardinality(keys) AS length, embedding FROM (
        SELECT id FROM channels_app_message
        WHERE sender_id = ANY(ARRAY(SELECT id FROM channels_app_identity WHERE person_id = %(asker)s))
        AND channel_id + 0 = ANY(%(audience)s) ORDER BY time DESC LIMIT {LINES_COMPARED}
    ) latest, LATERAL (SELECT * FROM memory_entry WHERE message_id = latest.id OFFSET 0) entry,
    LATERAL (SELECT embedding FROM memory_vector WHERE entry_id = entry.id OFFSET 0) vector
    WHERE {may_be_shown("entry")} AND vector_dims(embedding) = %(width)s
), compared AS (
    SELECT message_id, traits, length,
        -(embedding <#> (SELECT %(vector)s::text::halfvec - avg(embedding) FROM said)) AS closeness FROM said
), closest AS (
    SELECT *, (closeness - avg(closeness) OVER ()) / greatest(stddev_pop(closeness) OVER (), 1e-6) AS lead FROM compared
    ORDER BY closeness DESC LIMIT {LINES_READ}
)
SELECT {_MESSAGE}, message.text, traits, length, lead FROM closest,
LATERAL (SELECT * FROM channels_app_message WHERE id = message_id OFFSET 0) message
JOIN channels_app_channel channel ON channel.id = channel_id WHERE message.id <> ALL(%(skipped)s)
"""

Scored = list[tuple[Message, float]]


def ask_own_words(search: Search) -> sql.Pending[Scored]:
    """Best first. Closeness cannot tell small talk from a request, so the request's wording decides whether to look."""
    latest = search.utterances.lines[-1]
    if not (search.asker and SEEKS_ADVICE.search(latest)) or (vectors := search.vectors) is None:
        return sql.Pending(list)
    has_subject = bool(subject_terms(SEEKS_ADVICE.sub(" ", latest)))  # "any ideas?" is about the talk before it
    return sql.query(
        _CLOSEST,
        _best,
        asker=search.asker,
        vector=literal(vectors[-1 if has_subject else 0]),
        width=vectors.shape[1],
        skipped=list(search.limits.skip_messages),
        **search.audience.parameters,
    )


def _best(rows: sql.Rows) -> Scored:
    scores = np.array([_score(*row[-4:]) for row in rows])
    best = [at for at in np.argsort(-scores, kind="stable")[:LINES_KEPT] if scores[at] >= LEAST_SCORE]
    return list(zip(_MESSAGE.all([rows[at] for at in best]), scores[best].tolist(), strict=True))


def _score(text: str, traits: int, length: int, lead: float) -> float:
    """In standard deviations of closeness. The weights are those of a fit on stated preferences, rounded."""
    text = text[:400]
    if length < PLAIN_LENGTH and not subject_terms(text):
        return -math.inf
    stance = 1.5 if LIMIT.search(text) else 0.6 if TASTE.search(text) else 0
    is_request = bool(traits & Trait.ASKS or SEEKS_ADVICE.search(text))
    is_to_another = bool(traits & Trait.SECOND_PERSON)
    return lead + stance - is_request - is_to_another - math.log(max(length / PLAIN_LENGTH, 1))
