"""What a search asks for, read from its text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from athena.core import sql
from athena.core.text import CJK, clip, estimate_tokens
from memory.audience import Audience
from memory.search import dates
from memory.search.dates import Span
from memory.search.index import HERSELF, Trait, traits_of
from memory.search.terms import folded, subject_terms, terms_of

MAX_TOKENS = 400
MAX_TERMS = 250
_LONG_ENOUGH_FOR_A_DIALOGUE = 70
_TURN = re.compile(r"\s*\n\s*|\s+(?=[^\W\d]\w{0,20}[:：](?!//))")
_LABEL = re.compile(r"^([^\W\d][\w ]{0,20})[:：](?!//)\s*")
_ASKS = re.compile(r"[?？]|\b(what|remember|remind)\b|什么|啥|记得", re.I)
_ASKS_WHEN = re.compile(r"^when\b|how long|(what|which) (year|month|day|date)|什么时候|哪一?天|多久|几月|几号", re.I)
_ASKS_HOW_MANY = re.compile(r"how (many|much|old|long|often)|多少|几[个次岁只]", re.I)
_ASKS_WHICH = re.compile(r"\b(where|which|who|name|names|called)\b|哪|谁|名字|叫什么", re.I)
_HER_WORDS = re.compile(
    r"\b(did you|you (said|told|mentioned|recommended|suggested))\b|你[^，。？我]{0,4}([给跟和对]我|说过)", re.I
)

# Few people are named in a text, so it is cheaper to find those first than to list all who are in her chats.
_FIRST_NAMES_IN = """
WITH named AS MATERIALIZED (
    SELECT id, name, split_part(lower(name), ' ', 1) AS first FROM channels_app_person
    WHERE persona_id = %(persona)s AND strpos(%(text)s, split_part(lower(name), ' ', 1)) > 0
)
SELECT account, name, first FROM named, unnest(ARRAY(
    SELECT DISTINCT identity.id FROM channels_app_identity identity
    JOIN channels_app_membership ON identity_id = identity.id
    WHERE person_id = named.id AND channel_id + 0 = ANY(%(audience)s)
)) account ORDER BY strpos(%(text)s, first)
"""


@dataclass(frozen=True)
class Query:
    text: str  # what is embedded
    focus: str  # its latest utterance; the same as `text` unless it is a dialogue
    terms: list[str]
    subjects: list[dict[str, float]]  # of each utterance
    focus_terms: frozenset[str]
    label_terms: frozenset[str]  # who is talking, in a dialogue
    speakers: frozenset[int]  # the identities whose words are asked about
    spans: list[Span]
    is_dialogue: bool
    is_question: bool
    asks_when: bool
    asks_how_many: bool
    asks_which: bool


class Utterances:
    """A text cut into the lines of its dialogue, the latest last. A text that is no dialogue is one line."""

    def __init__(self, text: str, her_names: Sequence[str]) -> None:
        turns = [clip(turn, MAX_TOKENS // 2) for turn in _TURN.split(text.strip()[-20_000:]) if turn] or [""]
        while len(turns) > 1 and estimate_tokens(" ".join(turns)) > MAX_TOKENS:
            del turns[0]
        self.whole, self.labels = " ".join(turns), [label[1] for turn in turns if (label := _LABEL.match(turn))]
        has_lines = len(turns) > 1 and ("\n" in text.strip() or len(self.labels) > 1)
        self.is_dialogue = has_lines or estimate_tokens(text) > _LONG_ENOUGH_FOR_A_DIALOGUE
        said = [_LABEL.sub("", turn) for turn in turns] if self.is_dialogue else [self.whole]
        # Her name is in every message that was ever addressed to her.
        her_name = re.compile("|".join(map(_pattern, her_names)), re.I)
        self.lines = [" ".join(her_name.sub(" ", turn).split()).strip(" ,，:：@") for turn in said]


def read_query(text: Utterances, audience: Audience, *, today: date, asker: int | None = None) -> Query:
    """`asker` is the person who says "I"."""
    said, labels, is_dialogue = text.lines, text.labels, text.is_dialogue
    by_pronoun, named = _ask_speakers_by_pronoun(said[-1], asker), _named_speakers(said[-1], audience)
    speakers = by_pronoun.get() if not named else next(iter(named.values())) if len(named) == 1 else ()
    unnamed = [_without(named, turn) for turn in said]
    label_terms = terms_of(" ".join(labels)) if is_dialogue else []
    # The latest words come first, so that they are the last to be cut.
    terms = list(dict.fromkeys([*terms_of(unnamed[-1]), *label_terms, *terms_of(" ".join(reversed(unnamed)))]))
    return Query(
        text=text.whole if is_dialogue else unnamed[-1],
        focus=unnamed[-1],
        terms=terms[:MAX_TERMS],
        subjects=[subject_terms(turn) for turn in unnamed],
        focus_terms=frozenset(terms_of(unnamed[-1])),
        label_terms=frozenset(label_terms),
        speakers=frozenset(speakers),
        spans=dates.spans_in(said[-1], today),
        is_dialogue=is_dialogue,
        is_question=bool(_ASKS.search(said[-1])),
        asks_when=bool(_ASKS_WHEN.search(said[-1])),
        asks_how_many=bool(_ASKS_HOW_MANY.search(said[-1])),
        asks_which=bool(_ASKS_WHICH.search(said[-1])),
    )


def _pattern(name: str) -> str:
    edge = rf"[^\W{CJK}]"
    return rf"(?<!{edge}){re.escape(name)}(?:['’]s)?(?!{edge})" if name.isascii() else re.escape(name)


def _named_speakers(text: str, audience: Audience) -> dict[str, set[int]]:
    """By first name or whole name, in order of mention."""
    text = folded(text)
    named: dict[str, set[int]] = {}
    for identity_id, name, first in sql.query(_FIRST_NAMES_IN, list, text=text, **audience.parameters).get():
        for form in (folded(name), first):
            # A nickname such as "the" or "a" is in every sentence.
            if len(form) > 1 and terms_of(form) and re.search(_pattern(form), text):
                named.setdefault(form, set()).add(identity_id)
                break
    return named


def _ask_speakers_by_pronoun(text: str, asker: int | None) -> sql.Pending[list[int]]:
    if _HER_WORDS.search(text):
        return sql.Pending(lambda: [HERSELF])
    if asker and Trait.FIRST_PERSON in traits_of(text):
        return sql.query("SELECT id FROM channels_app_identity WHERE person_id = %(id)s", sql.column, id=asker)
    return sql.Pending(list)


def _without(names: dict[str, set[int]], text: str) -> str:
    """A speaker's name is in none of their own messages and in many of the others', so as a keyword it misleads."""
    rest = re.sub("|".join(map(_pattern, names)), " ", text, flags=re.I) if names else text
    return " ".join(rest.split()) if terms_of(rest) else text
