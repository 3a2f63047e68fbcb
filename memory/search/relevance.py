"""Whether candidates have to do with the query at all. The ranker only orders them; this can answer "nothing".

It takes one strong sign to recall anything. Once there is one, a weak sign is enough for the others.
"""

from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memory.search.candidates import rarity
from memory.search.features import Column
from memory.search.request import Candidates
from memory.search.terms import is_chinese_pair

Mask = NDArray[np.bool_]

# The share of an utterance's subject that a candidate's words cover.
STRONG_WORDS, FAIR_WORDS, WEAK_WORDS = 0.45, 0.15, 0.1
# The local model's cosines. Another embedder's have their own scale, so there only the lead over the typical counts.
STRONG_COSINE, FAIR_COSINE = 0.68, 0.62
STRONG_LEAD, FAIR_LEAD = 0.2, 0.1


class Relevance(NamedTuple):
    strong: Mask
    enough: Mask


def relevance_of(found: Candidates, today: date, *, is_local_embedder: bool) -> Relevance:
    query, evidence = found.query, found.evidence
    # A word of an earlier line that is everywhere in the index points nowhere.
    common = {term for term, count in found.pool.frequency.items() if count > max(found.pool.size // 4, 5)}
    earlier = [{term: subject[term] for term in subject.keys() - common} for subject in query.subjects[:-1]]
    words = np.max([_coverage(found, subject) for subject in (*earlier, query.subjects[-1])], axis=0)
    has_vector = np.isfinite(evidence.cosines[0])
    # A greeting is close to every other greeting. A line with little subject of its own leans on the talk before it.
    subject_size = sum(query.subjects[-1].values())
    asked = [
        row for row, counts in enumerate((subject_size < 3 and any(query.subjects[:-1]), subject_size > 0)) if counts
    ]
    close = fair = np.zeros(len(words), dtype=bool)
    for row in asked if has_vector.any() else ():
        cosine = np.nan_to_num(evidence.cosines[row], nan=-1)
        lead = cosine - np.median(cosine[has_vector])
        if is_local_embedder:
            stands_out = row == 1 or lead >= FAIR_LEAD / 2
            close = close | stands_out & (
                (cosine >= STRONG_COSINE) | (cosine >= FAIR_COSINE) & (lead >= FAIR_LEAD * 1.3)
            )
            fair = fair | stands_out & (cosine >= FAIR_COSINE)
        else:
            close, fair = close | (lead >= STRONG_LEAD), fair | (lead >= FAIR_LEAD)
    asks_about_a_day = query.is_question and any(span.last < today for span in query.spans)
    # With no vector to confirm it, fewer words have to do.
    strong = close | (words >= np.where(has_vector, STRONG_WORDS, 2 * FAIR_WORDS)) | fair & (words >= FAIR_WORDS)
    strong |= asks_about_a_day & (evidence.on_date > 0)
    if not strong.any():
        return Relevance(strong, strong)
    answers_one = np.append(strong, False)[evidence.follows]
    return Relevance(strong, strong | answers_one | fair | (words >= WEAK_WORDS))


def _coverage(found: Candidates, subject: dict[str, float]) -> Column:
    pool = found.pool

    def weight(term: str) -> float:
        frequency = pool.frequency[term]
        # Most pairs that were never seen are no word, only two words' edges.
        doubt = 0.3 if frequency == 0 and is_chinese_pair(term) else 1
        return subject.get(term, 0) * doubt * rarity(frequency, max(pool.size, 200))

    weights = np.array([weight(term) for term in found.query.terms])
    return np.asarray(found.evidence.held_terms @ weights / max(weights.sum(), 1e-9))
