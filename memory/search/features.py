"""What the ranker knows of each candidate: a function of plain values.

Scores are relative to the pool, so the same weights serve any embedder and any amount of history.
"""

from dataclasses import dataclass
from datetime import tzinfo

import numpy as np
from numpy.typing import NDArray

from athena.llm.embedders import Vectors
from memory.search import index
from memory.search.candidates import Candidate, Pool, rarity
from memory.search.index import SITTING, Trait
from memory.search.query import Query
from memory.search.terms import is_telling

Column = NDArray[np.float64]
CONTEXT_WEIGHT = 0.2  # of a word from a dialogue's earlier lines, against one from its latest
_STEPS = (-2, -1, 1, 2)


@dataclass(frozen=True)
class Evidence:
    """The raw signs behind the features, for judging relevance."""

    held_terms: Column  # candidates by query terms
    cosines: Column  # with the whole query, and with its latest utterance; NaN where there is no vector
    on_date: Column
    follows: NDArray[np.intp]  # the candidate just before each one


def describe(pool: Pool, query: Query, vectors: Vectors | None, zone: tzinfo) -> tuple[dict[str, Column], Evidence]:
    table = _Table(pool, query)
    held = table.held_terms()
    meaning, cosines = table.meaning(vectors)
    features = table.words(held) | meaning | table.dates(zone) | table.priors()
    close = np.maximum(features["meaning"], 0)
    features["speaker_words"] = features["speaker"] * features["words"]
    features["speaker_meaning"] = features["speaker"] * close
    features["words_meaning"] = features["words"] * close
    return features, Evidence(held, cosines, features["date_said"], table.neighbours[-1])


def _relative(scores: Column) -> Column:
    return scores / max(float(scores.max()), 1e-9)


class _Table:
    def __init__(self, pool: Pool, query: Query) -> None:
        self.pool, self.query, self.rows = pool, query, pool.candidates
        self.count = len(self.rows)
        self.traits = np.array([row.traits for row in self.rows])
        self.lengths = np.array([len(row.keys) for row in self.rows], dtype=float)
        self.has_vector = np.zeros(self.count, dtype=bool)
        at = {(row.channel_id, row.place): number for number, row in enumerate(self.rows) if row.place is not None}
        # A missing neighbour points one past the end, where `beside` puts a zero.
        self.neighbours = {
            step: np.array(
                [
                    self.count if row.place is None else at.get((row.channel_id, row.place + step), self.count)
                    for row in self.rows
                ]
            )
            for step in _STEPS
        }
        self.sitting_names = [
            (row.channel_id, -row.id if row.place is None else row.place // SITTING) for row in self.rows
        ]
        numbers = {name: number for number, name in enumerate(dict.fromkeys(self.sitting_names))}
        self.sittings = np.array([numbers[name] for name in self.sitting_names])

    def trait(self, trait: Trait) -> Column:
        return np.asarray((self.traits & int(trait)) > 0, dtype=float)

    def beside(self, values: Column, step: int) -> Column:
        return np.asarray(np.concatenate([values, np.zeros_like(values[:1])])[self.neighbours[step]])

    def best_in_sitting(self, values: Column) -> Column:
        best = np.full(self.sittings.max() + 1, -np.inf)
        np.maximum.at(best, self.sittings, values)
        return np.asarray(best[self.sittings])

    def with_neighbours(self, name: str, values: Column) -> dict[str, Column]:
        around = {f"{name}_{step:+}": self.beside(values, step) for step in _STEPS}
        return around | {f"{name}_answered": self.beside(values * self.trait(Trait.ASKS), -1)}

    def held_terms(self) -> Column:
        """Candidates by query terms: 1 where the candidate holds the term."""
        hashes = [index.term_hash(term) for term in self.query.terms]
        columns: dict[int, dict[int, int]] = {}
        held = np.zeros((self.count, len(hashes)))
        for number, row in enumerate(self.rows):
            scope = index.scope_of(self.pool.persona_id, row.channel_id, row.origins or ())
            if scope not in columns:
                mask = index.scope_hash(scope)
                columns[scope] = {hashed ^ mask: column for column, hashed in enumerate(hashes)}
            wanted = columns[scope]
            held[number, [wanted[key] for key in wanted.keys() & row.keys]] = 1
        return held

    def words(self, held: Column) -> dict[str, Column]:
        terms, pool = self.query.terms, self.pool
        weights = np.array([rarity(pool.frequency[term], pool.size) for term in terms])
        in_focus, telling, is_label = (
            np.array([test(term) for term in terms], dtype=float)
            for test in (self.query.focus_terms.__contains__, is_telling, self.query.label_terms.__contains__)
        )
        weights *= np.where(in_focus + is_label, 1, CONTEXT_WEIGHT)
        brevity = 2.2 / (1 + 1.2 * (0.5 + 0.5 * self.lengths / max(self.lengths.mean(), 1)))  # BM25's length norm
        own = _relative(held @ weights * brevity)
        near = held + sum(self.beside(held, step) for step in _STEPS)
        in_sitting = np.array(
            [[pool.sittings.get(name, {}).get(term, 0) for term in terms] for name in dict.fromkeys(self.sitting_names)]
        )
        in_sitting = np.maximum(in_sitting[self.sittings], held)
        spread = np.array([sum(term in found for found in pool.sittings.values()) for term in terms])
        sitting_weights = np.log(1 + (len(pool.sittings) + 1) / (spread + 0.5)) * np.where(in_focus, 1, CONTEXT_WEIGHT)
        known = weights * np.array([pool.frequency[term] > 0 for term in terms])
        features = {
            "words": own,
            "words_squared": own**2,
            "words_share": held @ known / max(known.sum(), 1e-9),
            "words_rarest": _relative((held * weights).max(axis=1, initial=0)),
            "words_telling": _relative(held @ (weights * telling) * brevity),
            "words_earlier": _relative(held @ (weights * (1 - in_focus)) * brevity),
            "words_talkers": _relative(held @ is_label),
            "words_pair": _relative(np.maximum(held, self.beside(held, -1)) @ weights),
            "words_window": _relative(near / (near + 1.2) @ weights),
            "words_sitting": _relative(in_sitting / (in_sitting + 1.2) @ sitting_weights),
            "words_best_in_sitting": self.best_in_sitting(own),
            "words_first_in_sitting": _relative(
                held * (1 - np.minimum(self.beside(held, -1) + self.beside(held, -2), 1)) @ weights
            ),
        }
        return features | self.with_neighbours("words", own)

    def meaning(self, vectors: Vectors | None) -> tuple[dict[str, Column], Column]:
        """A candidate with no vector yet scores as an average one, so its words decide."""
        whole = latest = centred_whole = echo = np.zeros(self.count)
        cosines = np.full((2, self.count), np.nan)
        size = 4 + 2 * vectors.shape[1] if vectors is not None else -1  # pgvector's header, then big-endian halves
        self.has_vector = np.array([len(row.embedding or b"") == size for row in self.rows])
        if vectors is not None and self.has_vector.any():
            packed = b"".join(row.embedding or b"" for row, has in zip(self.rows, self.has_vector, strict=True) if has)
            stored = np.frombuffer(packed, ">f2").reshape(-1, size // 2)[:, 2:].astype(np.float32)
            centred = self._centred(stored)
            whole, latest = (self._standardised(stored @ vector) for vector in (vectors[0], vectors[-1]))
            centred_whole = self._standardised(centred @ vectors[0])
            echo = self._standardised(centred @ centred[np.argsort(-whole[self.has_vector])[:5]].mean(axis=0))
            cosines[:, self.has_vector] = vectors[[0, -1]] @ stored.T
        above = np.maximum(latest, 0)
        features = {
            "meaning": latest,
            "meaning_squared": above**2,
            "meaning_whole": whole,
            "meaning_centred": centred_whole,
            "meaning_echo": echo,
            "meaning_best_in_sitting": self.best_in_sitting(latest),
            "meaning_first_in_sitting": np.maximum(
                above - np.maximum(self.beside(above, -1), self.beside(above, -2)), 0
            ),
        }
        return features | self.with_neighbours("meaning", above), cosines

    def _centred(self, stored: Vectors) -> Vectors:
        """Less each speaker's mean, because a person's messages all resemble each other."""
        speakers = np.array([row.speaker if row.speaker is not None else -1 for row in self.rows])[self.has_vector]
        overall, centred = stored.mean(axis=0), stored.copy()
        for speaker in np.unique(speakers):
            theirs = speakers == speaker
            centred[theirs] -= (stored[theirs].sum(axis=0) + 5 * overall) / (theirs.sum() + 5)
        return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-6))

    def _standardised(self, scores: NDArray[np.floating]) -> Column:
        column = np.zeros(self.count)
        column[self.has_vector] = (scores - scores.mean()) / max(float(scores.std()), 1e-6) / 3
        return column

    def dates(self, zone: tzinfo) -> dict[str, Column]:
        said, soon_after, about = (np.zeros(self.count) for _ in range(3))
        if self.pool.spans:
            days = np.array([row.time.astimezone(zone).toordinal() for row in self.rows])
            firsts = np.array([row.about_first.toordinal() if row.about_first else 0 for row in self.rows])
            lasts = np.array([row.about_last.toordinal() if row.about_last else 0 for row in self.rows])
        for span in self.pool.spans:
            first, last = span.first.toordinal(), span.last.toordinal()
            said = np.maximum(said, (days >= first) & (days <= last))
            soon_after = np.maximum(soon_after, (days > last) * np.exp(-np.maximum(days - last, 0) / 5))
            about = np.maximum(about, (firsts <= last) & (lasts >= first))
        is_one_day = all(span.first == span.last for span in self.pool.spans)
        return {
            "date_said": said,
            "date_said_day": said * is_one_day,
            "date_soon_after": soon_after,
            "date_about": about,
        }

    def priors(self) -> dict[str, Column]:
        query, length = self.query, np.log1p(self.lengths)
        is_dated = np.array([row.about_first is not None for row in self.rows], dtype=float)
        return {
            "speaker": np.array([self._is_theirs(row) for row in self.rows], dtype=float),
            "length": length - length.mean(),
            "opens_sitting": np.array(
                [row.place is not None and row.place % SITTING == 0 for row in self.rows], dtype=float
            ),
            "early_in_sitting": np.array(
                [0 if row.place is None else np.exp(-(row.place % SITTING) / 6) for row in self.rows]
            ),
            "answers": self.beside(self.trait(Trait.ASKS), -1),
            "when_time_word": self.trait(Trait.TIME_WORD) * query.asks_when,
            "when_dated": is_dated * query.asks_when,
            "how_many_number": self.trait(Trait.NUMBER) * query.asks_how_many,
            "which_name": self.trait(Trait.PROPER_NAME) * query.asks_which,
            **{f"is_{str(trait.name).lower()}": self.trait(trait) for trait in Trait},
        }

    def _is_theirs(self, row: Candidate) -> bool:
        """A memory has no speaker, and must not lose to every message of the person who is asked about."""
        return row.speaker in self.query.speakers if row.message_id else bool(self.query.speakers)
