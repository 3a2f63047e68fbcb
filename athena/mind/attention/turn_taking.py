"""The signs of whose turn it is, for talk in which people seldom use names: how many talk, and who answers whom."""

import math
import re
import statistics
from functools import lru_cache
from itertools import pairwise

from athena.mind.attention.features import View
from athena.mind.attention.lines import CUES
from memory.search.terms import subject_terms

_LATELY = 12  # lines
_TALK_SECONDS = 30 * 60
_FAR = 40
_ASKS, _YOU, _TO_EVERYONE = (list(CUES).index(cue) for cue in ("asks", "you", "to_everyone"))
_WORDING = {
    "you_all": r"你们|你俩|咱|[二两几各]位|大家|\b(you (two|both|all|guys)|both of you)\b",
    "third_person": r"[他她]",
    "has_subject": r"[我你您他她咱]|\b(i|you|he|she|we|they)\b",
    "tells": r"^(快|别|再|先|帮|给我|来|继续|换|说说|讲)|[吧呗]\W*$",
    "responds": r"^(嗯|哦|好|行|对|是|不|没|那|可|真的|谢|收到|知道|明白|懂|这|也|就|还)"
    r"|^(yes|yeah|no|ok|okay|thanks|but|so|then)\b",
    "calls_someone": r"^(爸|妈|哥|姐|爷爷|奶奶|叔|阿姨|[老小阿]\w"
    r"|\w{1,2}(总|师|师傅|哥|姐|叔|婶|长|主任|经理|先生))[,! ]",
    "ats": r"(^|\s)@\w",
}
_PATTERNS = {name: re.compile(pattern) for name, pattern in _WORDING.items()}


@lru_cache(maxsize=20_000)
def _wording(text: str) -> frozenset[str]:
    return frozenset(name for name, pattern in _PATTERNS.items() if pattern.search(text))


@lru_cache(maxsize=20_000)
def _subject(text: str) -> dict[str, float]:
    return subject_terms(text)


@lru_cache(maxsize=4096)
def _short_forms(name: str) -> re.Pattern[str] | None:
    """建国, 老陈, 陈总 and 阿国 for 陈建国."""
    if not re.fullmatch("[\u4e00-\u9fff]{2,4}", name):
        return None
    first, last = name[0], name[-1]
    return re.compile(
        f"{name[-2:]}|[老小阿][{first}{last}]|{last}[{last}儿兒]|[{first}{last}](总|總|老师|老師|哥|姐|叔|先生|小姐|太太)"
    )


class Turns:
    """One message among the lines before it. Filler takes no turn, so it is left out."""

    def __init__(self, view: View) -> None:
        self.view, lines = view, view.lines
        self.places = [
            place for place in range(min(len(lines), _FAR)) if not (place and view.readings[place].is_filler)
        ]
        self.speakers = [lines[place].speaker for place in self.places]
        lately = (line for line in lines[: _LATELY + 1] if lines[0].seconds - line.seconds <= _TALK_SECONDS)
        self.talking = {line.speaker for line in lately}
        # Against the chat's own pace, since a log's times may say nothing.
        gaps = [later.seconds - earlier.seconds for later, earlier in pairwise(lines[: _LATELY + 1])] or [0]
        self.is_after_a_pause = gaps[0] > max(150, 4 * statistics.median_low(gaps))
        self.called = view.addressed[0] or self._called()

    def signs(self, her: str) -> dict[str, float]:
        """Each is between 0 and 1, or nearly, so that one penalty suits all their weights."""
        view, speaker, reading = self.view, self.view.speaker, self.view.readings[0]
        hers, theirs = self._latest(her), self._latest(speaker)
        other = next((turn for turn, who in enumerate(self.speakers) if who not in (her, speaker)), _FAR)
        her_aim, their_aim, others_aim = self._aim(hers), self._aim(theirs), self._aim(other)
        few = 1 / max(len(self.talking | {her}) - 1, 1)
        small = 1 / max(len(view.places.keys() | {speaker}) - 1, 1)
        follows, goes_on, is_cut_off = hers == 1, 1 < hers < other, other < hers
        says, asks = _wording(reading.simplified), reading.cues[_ASKS]
        owes_her = her_aim == speaker and hers < theirs
        she_said = _wording(view.readings[self.places[hers]].simplified) if hers < _FAR else frozenset()
        # Said straight after her line, these draw the message to her; after someone else's, to them.
        replies = {
            "you": reading.cues[_YOU] and "you_all" not in says,
            "asks": asks,
            "drops_the_subject": (asks or "tells" in says) and "has_subject" not in says,
            "responds": "responds" in says,
            "third_person": "third_person" in says,
            "calls_someone": "calls_someone" in says and her not in self.called,
        }
        signs = {
            "always": 1,
            "few": 2 * few,
            "small": 2 * small,
            "follows": follows,
            "goes_on": goes_on,
            "one_between": is_cut_off and hers == 2,
            "distance": math.log(hers) / 2,
            "minutes": math.log1p(max(view.lines[0].seconds - view.lines[view.places[her][0]].seconds, 0) / 120) / 2,
            "pause": self.is_after_a_pause,
            "pause_since_her": self.is_after_a_pause and not is_cut_off,
            "her_share": self.speakers[1 : _LATELY + 1].count(her) / 4,
            "follows_her_answer": follows and her_aim == speaker,
            "goes_on_after_her_answer": goes_on and her_aim == speaker,
            "owes_her": owes_her and is_cut_off,
            "owes_her_an_answer": owes_her and self._asks(hers),
            "she_asked": follows and self._asks(hers),
            "she_said_you": follows and bool(view.readings[self.places[hers]].cues[_YOU]),
            "she_spoke_to_all": "you_all" in she_said and hers < theirs,
            "she_named_them": hers < _FAR and owes_her and self._stated_aim(hers) == speaker,
            "she_named_another": hers < _FAR and self._stated_aim(hers) not in (None, speaker),
            "they_were_with_her": their_aim == her,
            "they_still_are": their_aim == her and theirs == 1,
            "they_were_with_another": their_aim not in (None, her),
            "owes_another": others_aim == speaker and other < theirs,
            "owes_another_an_answer": others_aim == speaker and other < theirs and self._asks(other),
            "another_spoke_to_her": is_cut_off and others_aim == her,
            "another_asked": other == 1 and self._asks(other),
            "newcomer": theirs > _LATELY,
            "newcomer_follows": theirs > _LATELY and follows,
            "exchanges": sum({*pair} == {her, speaker} for pair in pairwise(self.speakers[1 : _LATELY + 1])) / 4,
            "like_hers": self._likeness(hers),
            "like_anothers": self._likeness(other),
            "like_their_own": self._likeness(theirs) * (1 if their_aim == her else -1),
            "calls_her": her in self.called,
            "calls_another": her not in self.called and bool(self.called or "ats" in says),
            "to_everyone": reading.cues[_TO_EVERYONE],
            "you_all": "you_all" in says,
            "you_few": 2 * small * ("you_all" in says),
            "length": math.log1p(len(reading.terms)) / 3,
        }
        for name, value in replies.items():
            signs[f"{name}_after_her"], signs[f"{name}_after_another"] = value * (not is_cut_off), value * is_cut_off
        return signs

    def _latest(self, who: str) -> int:
        return self.speakers.index(who, 1) if who in self.speakers[1:] else _FAR

    def _stated_aim(self, turn: int) -> str | None:
        place = self.places[turn]
        named = self.view.addressed[place]
        return self.view.speaker if self.view.speaker in named else min(named, default=self.view.lines[place].answers)

    def _aim(self, turn: int) -> str | None:
        """Whom a line was for. If it does not say, whoever last addressed its speaker, or else spoke before."""
        if turn == _FAR:
            return None
        who = self.speakers[turn]
        if stated := self._stated_aim(turn):
            return stated
        earlier = [each for each in range(turn + 1, min(turn + 6, len(self.places))) if self.speakers[each] != who]
        calls = [each for each in earlier if each < turn + 4 and who in self.view.addressed[self.places[each]]]
        return self.speakers[(calls or earlier)[0]] if earlier else None

    def _asks(self, turn: int) -> bool:
        return turn < _FAR and self.view.readings[self.places[turn]].cues[_ASKS]

    def _likeness(self, turn: int) -> float:
        if turn == _FAR:
            return 0
        one, other = (_subject(self.view.readings[place].simplified) for place in (0, self.places[turn]))
        return math.tanh(math.fsum(one[term] for term in one.keys() & other.keys()))

    def _called(self) -> set[str]:
        """Those whose name opens the message in a short form."""
        opening = self.view.readings[0].text[:6]
        forms = ((_short_forms(name), who) for name, who in self.view.names.items() if who != self.view.speaker)
        return {who for form, who in forms if form and form.search(opening)}
