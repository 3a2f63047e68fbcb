"""What the asker once said of themselves that bears on the advice that they want now.

"I can't eat gluten" is no answer to "where shall we have dinner?", and shares no word with it, so the ranker passes it
over. It is found by looking at one person's lines alone, and at what sets each apart from the rest of them.
"""

from athena.core import sql
from athena.core.rows import Columns
from channels_app.models import Message
from memory.audience import may_be_shown
from memory.search.index import Trait
from memory.search.request import Search
from memory.search.stances import LIMIT, TASTE, seeks_advice, without_the_request
from memory.search.terms import subject_terms
from memory.search.vectors import literal

LINES_COMPARED, SAMPLE, LINES_READ, LINES_KEPT = 2000, 100, 80, 12
PLAIN_LENGTH = 16  # terms; a longer line is more often a story than a statement
# Scores are in standard deviations of closeness. The weights are round numbers near a fit on stated preferences.
LEAST_SCORE, FOR_A_LIMIT, FOR_A_TASTE = 0.75, 1.5, 0.6

_MESSAGE = Columns(Message, "channel")
# A person's lines all resemble each other, so what a line shares with their mean is taken off its closeness.
# Questions, remarks to others and long lines lose points.
_CLOSEST = f"""
WITH said AS MATERIALIZED (
    SELECT message_id, traits, cardinality(keys) AS length, embedding FROM (
        SELECT id FROM channels_app_message
        WHERE sender_id = ANY(ARRAY(SELECT id FROM channels_app_identity WHERE person_id = %(asker)s))
        AND channel_id + 0 = ANY(%(audience)s) ORDER BY time DESC LIMIT {LINES_COMPARED}
    ) latest, LATERAL (SELECT * FROM memory_entry WHERE message_id = latest.id OFFSET 0) entry,
    LATERAL (SELECT embedding FROM memory_vector WHERE entry_id = entry.id OFFSET 0) vector
    WHERE {may_be_shown("entry")} AND vector_dims(embedding) = %(width)s
), sample AS (
    SELECT avg(embedding) AS mean FROM (SELECT embedding FROM said ORDER BY hashint8(message_id) LIMIT {SAMPLE}) few
), compared AS MATERIALIZED (
    SELECT message_id, traits, length,
        -(embedding <#> (SELECT %(vector)s::text::halfvec - mean FROM sample)) AS closeness FROM said
), closest AS (
    SELECT message_id, (closeness - avg(closeness) OVER ()) / greatest(stddev_pop(closeness) OVER (), 1e-6)
        - sign(traits & {Trait.ASKS:d}) - sign(traits & {Trait.SECOND_PERSON:d})
        - ln(greatest(length / {PLAIN_LENGTH}::float, 1)) AS score
    FROM compared WHERE message_id <> ALL(%(skipped)s) ORDER BY score DESC LIMIT {LINES_READ}
)
SELECT {_MESSAGE}, message.text, score FROM closest,
LATERAL (SELECT * FROM channels_app_message WHERE id = message_id OFFSET 0) message
JOIN channels_app_channel channel ON channel.id = channel_id ORDER BY score DESC
"""

Scored = list[tuple[Message, float]]


def ask_own_words(search: Search) -> sql.Pending[Scored]:
    """Best first. Closeness cannot tell small talk from a request, so the request's wording decides whether to look."""
    latest = search.utterances.lines[-1]
    if not (search.asker and seeks_advice(latest)) or (vectors := search.vectors) is None:
        return sql.Pending(list)
    has_subject = bool(subject_terms(without_the_request(latest)))  # "any ideas?" is about the talk before it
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
    best: list[tuple[float, int]] = []
    for number, (*_, text, score) in enumerate(rows):
        bar = best[-1][0] if len(best) == LINES_KEPT else LEAST_SCORE
        if score + FOR_A_LIMIT < bar:  # reading the wording is the slow part, and no later row can make it
            break
        total = score + _for_its_wording(text[:400])
        # An earlier request is much like this one, and says nothing about its asker.
        if total >= bar and subject_terms(text[:100]) and (total > score or not seeks_advice(text[:400])):
            best = sorted([*best, (total, number)], reverse=True)[:LINES_KEPT]
    messages = _MESSAGE.all([rows[number] for _, number in best])
    return [(message, score) for message, (score, _) in zip(messages, best, strict=True)]


def _for_its_wording(text: str) -> float:
    if LIMIT.search(text):
        return FOR_A_LIMIT
    return FOR_A_TASTE if TASTE.search(text) else 0
