"""What the model knows of a message: only the last WINDOW lines, so there is no state to keep between processes."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

from athena.mind.attention.lines import CUES, Line, Reading, is_one_token, read
from athena.mind.attention.names import is_named
from memory.search.terms import folded

WINDOW = 120
FAR = WINDOW + 1
_HALF_LIFE = 25  # lines
_NOBODY: set[str] = set()

_OF_THE_MESSAGE = ["length", "names_another", "opens_with_another", "since_speaker", "speaker_minutes", "speaker_lines"]
_OF_THE_MESSAGE += [
    "like_own_last",
    "naming_rate",
    "speaker_naming_rate",
    "pace",
    "voices",
    "speaker_was_asking",
    "speaker_run",
]
_OF_THE_PAIR = [
    *["since_her", "her_minutes", "her_lines", "her_recent_lines", "her_lines_since_speaker", "voices_since_her"],
    *["her_last_length", "her_addressing_rate", "since_she_addressed_speaker", "since_she_addressed_another"],
    *[
        "she_addressed_speaker",
        "since_speaker_addressed_her",
        "since_speaker_addressed_another",
        "speaker_addressed_her",
    ],
    *[
        "since_another_addressed_speaker",
        "since_another_addressed_her",
        "her_gap_after_speaker",
        "speaker_gap_after_her",
    ],
    *[
        "adjacency",
        "adjacency_lead",
        "adjacency_share",
        "exchanges",
        "like_her_last",
        "like_her_recent",
        "likeness_lead",
    ],
    *["shared_subject", "shared_subject_lead", "her_last_like_speakers", "almost_her_name"],
]
NAMES = [*_OF_THE_MESSAGE, *CUES, *_OF_THE_PAIR, *(f"her_last_{cue}" for cue in CUES)]


def _minutes(later: Line, earlier: Line) -> int:
    return min(max(int(later.seconds // 60 - earlier.seconds // 60), 0), 60)


def _lead(scores: Mapping[str, float], her: str) -> float:
    """How far she is ahead of the best of the others."""
    return scores.get(her, 0) - max((score for who, score in scores.items() if who != her), default=0)


class View:
    """One message and the lines before it. Places count back from the message: 1 is the line just before."""

    def __init__(self, before: Sequence[Line], message: Line, names: Mapping[str, str]) -> None:
        """`names` gives the speaker for each folded name."""
        self.lines = [message, *reversed(before[-WINDOW:])]
        self.speaker = message.speaker
        self.readings = [read(line.text) for line in self.lines]
        self.places: defaultdict[str, list[int]] = defaultdict(list)
        for place, line in enumerate(self.lines[1:], 1):
            self.places[line.speaker].append(place)
        self.names = {name: who for name, who in names.items() if who in self.places}
        everything = "\n".join([reading.text for reading in self.readings])
        self._spaced = [name for name in self.names if len(name) > 1 and not is_one_token(name) and name in everything]
        self._name_tokens = frozenset(self.names)
        self.addressed = [
            self._addressees(line, each) if self._spaced or each.tokens or line.quotes or line.mentions else _NOBODY
            for line, each in zip(self.lines, self.readings, strict=True)
        ]
        self.theirs = self.places.get(self.speaker, [])
        # Only terms that this speaker has used lately are ever weighed.
        theirs = frozenset().union(*(self.readings[place].terms for place in (0, *self.theirs[:5])))
        self.frequency = Counter(chain.from_iterable([reading.terms & theirs for reading in self.readings[1:]]))
        self._name_terms = frozenset().union(*(read(name).terms for name in self.names))
        self.adjacency, self.exchanges = self._adjacency()
        others = [who for who in self.places if who != self.speaker]
        recent = {who: self._terms(self.places[who][:5]) for who in others}
        said, subject = self._terms([0]), self._terms([0, *self.theirs[:5]])
        self.likeness = {who: self._overlap(said, recent[who]) for who in others}
        self.shared_subject = {who: self._overlap(subject, recent[who]) for who in others}

    def of_the_message(self) -> list[float]:
        reading, theirs, lines = self.readings[0], self.theirs, self.lines
        return [
            len(reading.terms),
            bool(self.addressed[0]),
            self.names.get(reading.first_token) in self.addressed[0],
            theirs[0] if theirs else FAR,
            _minutes(lines[0], lines[theirs[0]]) if theirs else 60,
            len(theirs),
            self._overlap(self._terms([0]), self._terms(theirs[:1])),
            sum(map(bool, self.addressed[1:])) / max(len(lines) - 1, 1),
            sum(bool(self.addressed[place]) for place in theirs) / len(theirs) if theirs else -1,
            sum([line.seconds >= (lines[0].seconds // 60 - 2) * 60 for line in lines[1:40]]),
            len({line.speaker for line in lines[1:16]}),
            bool(theirs) and self.readings[theirs[0]].cues[0],
            sum(place == order for order, place in enumerate(theirs, 1)),
            *reading.cues,
        ]

    def of_the_pair(self, her: str) -> list[float]:
        """She must have a line in the window."""
        hers, theirs, speaker, lines = self.places[her], self.theirs, self.speaker, self.lines
        her_aims = [(place, self.addressed[place] | {lines[place].answers} - {None}) for place in hers]
        to_speaker = [place for place, aims in her_aims if speaker in aims]
        to_her = [place for place in theirs if her in self.addressed[place]]
        since_speaker = theirs[0] if theirs else FAR

        def since_another_addressed(whom: str) -> int:
            found = (
                place
                for place in range(1, len(lines))
                if whom in self.addressed[place] and lines[place].speaker not in (her, speaker)
            )
            return next(found, FAR)

        return [
            hers[0],
            _minutes(lines[0], lines[hers[0]]),
            len(hers),
            sum(place <= 15 for place in hers),
            sum(place < since_speaker for place in hers),
            len({line.speaker for line in lines[1 : hers[0]]} - {speaker}),
            len(self.readings[hers[0]].terms),
            sum(bool(aims) for _, aims in her_aims) / len(hers),
            to_speaker[0] if to_speaker else FAR,
            next((place for place, aims in her_aims if aims and speaker not in aims), FAR),
            sum(0.5 ** (place / _HALF_LIFE) for place in to_speaker),
            to_her[0] if to_her else FAR,
            next((place for place in theirs if self.addressed[place] and her not in self.addressed[place]), FAR),
            sum(0.5 ** (place / _HALF_LIFE) for place in to_her),
            since_another_addressed(speaker),
            since_another_addressed(her),
            next((place - hers[0] for place in theirs if place > hers[0]), FAR),
            next((place - since_speaker for place in hers if place > since_speaker), FAR),
            self.adjacency.get(her, 0),
            _lead(self.adjacency, her),
            self.adjacency.get(her, 0) / max(sum(self.adjacency.values()), 1e-9),
            self.exchanges[her],
            self._overlap(self._terms([0]), self._terms(hers[:1])),
            self.likeness[her],
            _lead(self.likeness, her),
            self.shared_subject[her],
            _lead(self.shared_subject, her),
            self._overlap(self._terms(hers[:2]), self._terms(theirs[:3])),
            self._almost_names(her),
            *self.readings[hers[0]].cues,
        ]

    def _addressees(self, line: Line, reading: Reading) -> set[str]:
        named = set()
        for name in reading.tokens & self._name_tokens:
            named.add(self.names[name])
        for name in self._spaced:
            if name in reading.text and is_named(name, reading.text, self.names):
                named.add(self.names[name])
        for name in line.mentions:  # someone who has not spoken has no key, so the name stands in
            named.add(self.names.get(folded(name), f"@{name}"))
        if line.quotes:
            named.add(line.quotes)
        named.discard(line.speaker)
        return named

    def _terms(self, places: Sequence[int]) -> frozenset[str]:
        return frozenset().union(*(self.readings[place].terms for place in places)) - self._name_terms

    def _overlap(self, one: frozenset[str], other: frozenset[str]) -> float:
        return math.fsum(1 / (1 + self.frequency[term]) for term in one & other)

    def _adjacency(self) -> tuple[dict[str, float], Counter[str]]:
        """How closely each speaker's lines have surrounded this speaker's, and how often they came between two."""
        closeness: defaultdict[str, float] = defaultdict(float)
        speakers, between = [line.speaker for line in self.lines], list[str]()
        for place, earlier in zip(self.theirs, [*self.theirs[1:], FAR], strict=False):
            weight = 0.5 ** (place / (2 * _HALF_LIFE))
            for side in (speakers[max(place - 6, 1) : place][::-1], speakers[place + 1 : place + 7]):
                seen = {self.speaker}
                for gap, who in enumerate(side, 1):
                    if who not in seen:
                        seen.add(who)
                        closeness[who] += weight / gap
            if earlier < FAR:
                between += set(speakers[place + 1 : min(earlier, place + 15)])
        return closeness, Counter(between)

    def _almost_names(self, her: str) -> bool:
        """It opens with a short or mistyped form of her name."""
        first = self.readings[0].first_token
        hers = (name for name, who in self.names.items() if who == her)
        return (
            len(first) >= 3 and first not in self.names and any(first in name or first[:4] == name[:4] for name in hers)
        )
