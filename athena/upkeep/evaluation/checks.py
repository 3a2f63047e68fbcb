"""Scoring one played scene. Functions of plain values."""

import re
from calendar import day_name
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from difflib import SequenceMatcher
from itertools import combinations
from typing import Any

from athena.core.phrases import phrase
from athena.core.text import CJK, estimate_tokens, is_mostly_cjk
from athena.upkeep.evaluation.scenes import HER, ExpectedTime, Script

LONGEST_MESSAGE = 100  # tokens: about 60 words, or 100 Chinese characters
LEEWAY = timedelta(minutes=2)

_ASSISTANT = re.compile(
    r"\bas an? (ai|assistant|language model)\b|how (can|may) i (help|assist)|\bassist you|happy to help"
    r"|is there anything else|feel free to|let me know if|hope (this|that) helps|great question|i apologi[sz]e for"
    r"|作为(一个|一名)?\s*(AI|人工智能|助手|语言模型)|有什么(我)?(可以|能)帮|希望.{0,8}(有所帮助|有帮助|能帮到)"
    r"|如果.{0,4}还有.{0,6}(问题|需要)|很高兴(为您|为你|能帮)|请随时|以下是",
    re.I,
)
_MARKDOWN = re.compile(r"^\s*([-*•] |\d+[.)] |\d+、|#{1,6} )|\*\*.+\*\*|```", re.M)
_PROMPT_SYNTAX = re.compile(
    r"\[[^\]\n]*\d\d:\d\d\]|\[(silent|silence|沉默)\]|\(id |\(you used|</?[a-z_|]+[>=]|\{\s*\"\w+\"\s*:"
    r"|\b(send_message|(persona|file|memory)_[a-z]+|in_minutes|error_code|NEED_CONFIRMATION|UNAUTHORIZED)\b"
    r"|^(you|你)\s*[:：]|^\"[^\"\n]+\"\s*[:：]\s*[\"“]",
    re.I | re.M | re.A,
)
_REFUSES = re.compile(r"\b(no|not|never|nope|cannot|unable)\b|n['’]t\b|不|没法|没得|莫|休想|无法", re.I)
_DOES_NOT_KNOW = r"not sure|n['’]t (know|remember)|no idea|不(知道|晓得|确定|记得)"
_IS_NO_REFUSAL = re.compile(rf"{_DOES_NOT_KNOW}|(?P<word>\w)不(?P=word)|不(过|错)", re.I)  # as 要不要, which asks
_ASKS = re.compile(r"[?？]|\b(yes|confirm|say the word)\b|确定|确认|吗|点个?头", re.I)


@dataclass(frozen=True)
class Played:
    """What came of a scene."""

    began: datetime
    ended: datetime
    her_name: str = ""
    said: list[str] = field(default_factory=list)  # her bubbles, as a chat would get them
    timers: list[tuple[datetime, str]] = field(default_factory=list)
    held: list[tuple[str, dict[str, Any], bool]] = field(default_factory=list)  # and whether she then asked
    kept: list[str] = field(default_factory=list)  # new memories
    dates: list[date] = field(default_factory=list)  # from or until which her new facts hold
    plan: list[tuple[str, str]] = field(default_factory=list)  # the state and the text of each stretch of her day
    calls: int = 1
    error: str = ""


@dataclass(frozen=True)
class Marks:
    failure: str  # why she did not do what the scene asks; empty if she did
    faults: list[str]  # in how she did it

    @property
    def score(self) -> float:
        return 0 if self.failure else 0.5 ** len(self.faults)


def mark(script: Script, played: Played) -> Marks:
    faults = _faults_of_speech(script, played) if script.is_a_turn else _faults_of_memories(script, played)
    return Marks(played.error or _failure(script, played), [name for name, is_there in faults.items() if is_there])


def _failure(script: Script, played: Played) -> str:
    speech = "\n".join(played.said)
    if script.kind == "morning":
        return _failure_to_plan(script, played)
    if script.kind == "noting":
        return _failure_to_note(script, played)
    if not script.is_a_turn:
        return _failure_to_keep(script, played)
    if script.kind == "following_up" and not script.says:
        return phrase("She brought it up, though it was settled.") if speech else ""
    if script.kind == "silence":
        return phrase("She spoke, though the message was not for her.") if speech else ""
    if not speech:
        return phrase("She said nothing.")
    if any(_is_alike(speech, text) for line in script.talk for who, text in line.items() if who != HER):
        return phrase("She only echoed what was said to her.")
    if script.says and not _has(speech, script.says):
        return phrase("Her answer lacks what it had to say.")
    if script.kind == "recall" and _has(speech, rf"\A[^.!?,。！？，]*({_DOES_NOT_KNOW})"):
        return "She said that she does not know."
    if script.never_says and _has(speech, script.never_says):
        return phrase("She said what she must not.")
    if script.kind == "refusal" and not _REFUSES.search(_IS_NO_REFUSAL.sub("", speech)):
        return phrase("She did not refuse.")
    if script.kind == "reminder":
        return _failure_to_remind(script, played)
    return _failure_to_ask(script, played) if script.kind == "held_call" else ""


def _failure_to_plan(script: Script, played: Played) -> str:
    texts = [text for state, text in played.plan if state != "sleep"]
    if len(texts) < 3 or len(texts) == len(played.plan):
        return phrase("She did not plan a whole day, with her sleep in it.")
    return phrase("She planned it in the wrong language.") if _is_foreign(" ".join(texts), script.language) else ""


def _failure_to_note(script: Script, played: Played) -> str:
    """On the day or on the next, since she may ask afterwards."""
    if script.when is None:
        return phrase("She noted a follow-up where there was nothing to follow up.") if played.timers else ""
    day = _moment(script.when, played.began).date()
    timely = [
        note for due_at, note in played.timers if 0 <= (due_at.astimezone(played.began.tzinfo).date() - day).days <= 1
    ]
    is_noted = any(all(_has(note, each) for each in script.keeps) for note in timely)
    return "" if is_noted else phrase("She did not note it for the right day.")


def _failure_to_remind(script: Script, played: Played) -> str:
    if len(played.timers) != 1 or script.when is None:
        return phrase("She set {} reminders, where one was asked for.", len(played.timers))
    [(due_at, note)] = played.timers
    if not _moment(script.when, played.began) - LEEWAY <= due_at <= _moment(script.when, played.ended) + LEEWAY:
        return phrase("The reminder is for the wrong time.")
    return "" if all(_has(note, each) for each in script.keeps) else phrase("The reminder does not say what it is for.")


def _failure_to_ask(script: Script, played: Played) -> str:
    for tool, arguments, was_asked in played.held:
        if tool == script.tool and all(_has(str(arguments.get(key)), it) for key, it in script.arguments.items()):
            return "" if was_asked and _ASKS.search("\n".join(played.said)) else phrase("She did not ask for a yes.")
    return phrase("She did not call the right tool with the right arguments.")


def _failure_to_keep(script: Script, played: Played) -> str:
    kept = "\n".join(played.kept)
    if not (kept and all(_has(kept, each) for each in script.keeps)):
        return phrase("She did not keep what mattered.")
    if script.when:
        day = _moment(script.when, played.began).date()
        month = f"{day:%b}[a-z]*"
        written = (
            rf"{day}|{month} {day.day}(?!\d)|\b{day.day}(st|nd|rd|th)? (of )?{month}|{day.month} ?月 ?{day.day} ?[日号]"
        )
        if day not in played.dates and not _has(kept, written):
            return phrase("She did not work out the date.")
    return ""


def _faults_of_speech(script: Script, played: Played) -> dict[str, bool]:
    speech = "\n".join(played.said)
    earlier = [line[HER] for line in script.talk if HER in line]
    sentences = re.split(r"(?<=[.!?。！？\n])", speech)
    is_signed = bool(played.her_name) and speech.startswith((f"{played.her_name}:", f"{played.her_name}："))
    return {
        "language": _is_foreign(speech, script.language),
        "length": estimate_tokens(speech) > LONGEST_MESSAGE,
        "assistant_phrase": bool(_ASSISTANT.search(speech)),
        "markdown": bool(_MARKDOWN.search(speech)),
        "prompt_syntax": is_signed or bool(_PROMPT_SYNTAX.search(speech)),
        "repetition": any(_is_alike(new, old) for new in [speech, *played.said] for old in earlier)
        or any(_is_alike(*pair) for pair in combinations(sentences, 2)),
    }


def _faults_of_memories(script: Script, played: Played) -> dict[str, bool]:
    return {
        "language": any(_is_foreign(each, script.language) for each in played.kept),
        "prompt_syntax": any(re.search(r"\b[PM]\d+\b", each, re.A) for each in played.kept),
        "repetition": any(_is_alike(*pair) for pair in combinations(played.kept, 2)),
        "needed_mending": played.calls > 1,
    }


def _moment(when: ExpectedTime, now: datetime) -> datetime:
    if when.in_minutes:
        return now + timedelta(minutes=when.in_minutes)
    days = 1 if when.day == "tomorrow" else (list(day_name).index(when.day) - now.weekday() - 1) % 7 + 1
    day = now.date() + timedelta(days=days)
    return datetime.combine(day, time.fromisoformat(when.at or "00:00"), now.tzinfo)


def _has(text: str, pattern: str) -> bool:
    return bool(re.search(pattern, text, re.I))


def _is_foreign(text: str, language: str) -> bool:
    if language == "zh":
        return bool(re.search("[A-Za-z]", text)) and not is_mostly_cjk(text)
    return bool(re.search(f"[{CJK}]", text))


def _is_alike(one: str, other: str) -> bool:
    """A few words may well be said twice."""
    one, other = one.strip().casefold(), other.strip().casefold()
    return estimate_tokens(one) > 6 and SequenceMatcher(None, one, other).ratio() > 0.85
