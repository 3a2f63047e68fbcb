"""From what a model wrote to the words that a chat may see. Functions of plain values.

Models copy the form of the history that they are shown, and they have learned many ways to say nothing.
"""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from athena.core.language import catalogue, known
from athena.core.text import estimate_tokens, quoted

_WORDS = (
    r"silent|silence|stays? silent|no[ _-]?(?:reply|response|answer|message)|skip|pass|ignore"
    "|沉默|保持沉默|不回复|不说话|无回复|不回应"
)
_TOKENS = ("NO_REPLY", "NO_RESPONSE", "HEARTBEAT_OK", "ANNOUNCE_SKIP", "REPLY_SKIP")
_MARKER = rf"[*`_]*(?:\[+\s*(?i:{_WORDS})\s*\]+|【(?i:{_WORDS})】|<\|?(?i:{_WORDS})\s*/?\|?>|{'|'.join(_TOKENS)})[*`_]*"
# In the middle of a sentence a marker is being talked about, and in a longer reply "(silence)" is a stage direction.
_MARKED = re.compile(rf"^\W*?{_MARKER}[.。]?\s*|(?<=[.!?…。！？~～])\s*{_MARKER}[.。]?\s*$")
_ONLY_A_GESTURE = re.compile(rf"[(（*]\s*(?:{_WORDS})\s*[)）*]\W*", re.I)
_TIME = r"(?:[^\W\d]{2,9}\.? |(?:\d{4}-)?\d\d-\d\d ){1,2}\d\d?:\d\d"
_STAMP = rf"(?:\[{_TIME}\]\s*|(?:- )?{_TIME} (?=\"[^\"]*\"[:：]|\w+[:：] ?\"))"
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_NOTES = rf"(?:\s*[(（][^()（）\n]*[)）]|[,，] ?[^\W\d][^\n\":：]{{0,24}}(?:{_QUOTED})?)*"  # "(a bot)", ", answering …"
_TOOL_RECORD = re.compile(r"\(you used \w+ with .*|[(（](?:I tried|我试了)[:：] ?[\w, -]+[)）]|\| [\w-]+ \| \{.*")
_OF_ANOTHER = re.compile(rf"{_STAMP}{_QUOTED}{_NOTES}[:：] ?\".*")
_WITH_NO_WORDS = re.compile(rf"{_STAMP}(?:{_QUOTED}|\w+)(?=[,，(（ ]){_NOTES}")  # a poke, or a lone sticker
_LONGEST_OPENING = 80
_LONGEST_REFRAIN = 12  # tokens


@dataclass(frozen=True)
class Spoken:
    words: str
    is_marked_silent: bool  # it had a marker of silence, with or without words beside it


def spoken(written: str, her_names: Sequence[str] = (), others: Collection[str] = ()) -> Spoken:
    """`others` are the names of the people whose lines she was shown."""
    if _ONLY_A_GESTURE.fullmatch(written.strip()):
        return Spoken("", is_marked_silent=True)
    lines, is_marked, in_code, is_signed = list[str](), False, False, False
    under_a_name = re.compile(_under_the_name_of(others))
    for line in written.strip().split("\n"):
        in_code ^= line.lstrip().startswith("```")
        if in_code:
            lines.append(line)
            continue
        # Her name further down, after an unsigned start, is a dialogue that she is telling.
        own = _without_the_form(line.strip(), her_names if is_signed or not lines else (), her_names)
        if found := under_a_name.match(own):
            # Small models head their answer with the name of whom it is for. Further down, they play that person.
            own = "" if lines else _unquoted(own[found.end() :])
        is_signed |= own != line.strip()
        words, markers = _MARKED.subn("", own)
        is_marked |= markers > 0
        if _repeats(words, lines):
            continue
        if words == line.strip():
            lines.append(line)
        elif words:
            lines.append(words)
    return Spoken("\n".join(lines).strip(), is_marked)


def spoken_so_far(written: str, her_names: Sequence[str], others: Collection[str] = ()) -> str:
    """For a draft. The end is held back while it may yet turn out to be no speech."""
    names = [*her_names, *(f'"{name}' for name in her_names), *_words_for_you(), *map(quoted, others)]
    return _settled(spoken(_settled(written, names), her_names, others).words, names).rstrip()


def _repeats(words: str, lines: Sequence[str]) -> bool:
    """A model in a loop writes one paragraph until it is cut off. A short line may be a refrain."""
    before = next((line.strip() for line in reversed(lines) if line.strip()), "")
    return estimate_tokens(words) > _LONGEST_REFRAIN and before.startswith(words)


def _settled(text: str, names: Sequence[str]) -> str:
    line = text.rpartition("\n")[2]
    sentence = re.split(r"(?<=[.!?…。！？])\s*", line)[-1]
    signatures = (f'{name}{colon} "' for name in names for colon in ":：")
    if any(each.casefold().startswith(line.strip().casefold()) for each in signatures) or (
        line.lstrip().startswith(("[", "(", "（", "|", "*")) and len(line) < _LONGEST_OPENING
    ):
        return text.removesuffix(line)
    may_be_a_marker = sentence.startswith(("[", "【", "<")) or any(each.startswith(sentence) for each in _TOKENS)
    return text.removesuffix(sentence) if may_be_a_marker and len(sentence) < _LONGEST_OPENING else text


def _without_the_form(line: str, signatures: Sequence[str], her_names: Sequence[str]) -> str:
    """A line in the history's form comes down to her words in it, if it has any."""
    you, names = "|".join(_words_for_you()), "|".join(map(re.escape, her_names)) or "(?!)"
    forms = [rf"{_STAMP}\"?(?:{you}|{names})\"?{_NOTES}[:：]", rf"\"?(?:{you})\"?[:：](?= ?[\"“])"]
    forms += [rf"[*\"]{{0,2}}(?:{names})[*\"]{{0,2}} ?[:：]\*{{0,2}}"] * bool(signatures)
    if found := re.match("|".join(forms), line, re.I):
        words = line[found.end() :].strip()
        return words.removesuffix('"') if found[0].count('"') == 1 else _unquoted(words)
    if _TOOL_RECORD.fullmatch(line) or _OF_ANOTHER.fullmatch(line) or _WITH_NO_WORDS.fullmatch(line):
        return ""
    return _unquoted(line[found.end() :]) if (found := re.match(_STAMP + '(?=")', line)) else line


def _under_the_name_of(others: Collection[str]) -> str:
    names = "|".join(re.escape(quoted(name)) for name in others) or "(?!)"
    return rf"(?:{names}){_NOTES}[:：] ?(?=[\"“])"


def _unquoted(text: str) -> str:
    if re.fullmatch(_QUOTED, text):
        with suppress(ValueError):
            return str(json.loads(text))
    found = re.fullmatch(r'"([^"]*)"?|“([^“”]*)”?', text)  # a draft has not closed its quote yet
    return (found[1] or found[2] or "") if found else text


def _words_for_you() -> list[str]:
    return [catalogue(language).get("you", "you") for language in known()]
