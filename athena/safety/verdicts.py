"""The decision on one tool call: a function of plain values."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from athena.core.phrases import phrase
from athena.safety.rules import Level, Rules, normalised
from channels_app.models import Role


class Code(StrEnum):
    ALLOWED = "ALLOWED"
    NEED_CONFIRMATION = "NEED_CONFIRMATION"
    FORBIDDEN = "FORBIDDEN"
    UNAUTHORIZED = "UNAUTHORIZED"


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: Any = None
    categories: frozenset[str] = field(default_factory=frozenset)
    default_level: Level | None = None  # built-in tools have one
    minimum_level: Level = Level.SAFE  # what these arguments need, whatever the file says
    why_minimum: str = phrase("it reaches beyond this channel")
    is_read_only_builtin: bool = False
    is_only_words: bool = False  # to be spoken, so patterns are not looked for
    is_speech_here: bool = False
    is_the_askers_own: bool = False  # it touches only what is theirs, so even a guest may say yes to it


@dataclass(frozen=True)
class Verdict:
    code: Code
    reason: str  # names the rule, so it is for the operator and never for the model


def judge(rules: Rules, call: Call, *, role: str | None) -> Verdict:
    """`role` is that of whoever she acts for; None when no sender woke her."""
    level, reason = level_of(rules, call)
    if level is Level.FORBIDDEN:
        return Verdict(Code.FORBIDDEN, reason)
    if level is Level.SAFE:
        return Verdict(Code.ALLOWED, reason)
    if role == Role.GUEST and not (call.is_the_askers_own and _is_allowed_but_for_its_minimum(rules, call)):
        return Verdict(Code.UNAUTHORIZED, phrase("{}, and a guest cannot confirm", reason))
    return Verdict(Code.NEED_CONFIRMATION, reason)


def _is_allowed_but_for_its_minimum(rules: Rules, call: Call) -> bool:
    return level_of(rules, replace(call, minimum_level=Level.SAFE))[0] is Level.SAFE


def level_of(rules: Rules, call: Call) -> tuple[Level, str]:
    if call.is_speech_here:
        return Level.SAFE, phrase("speaking in the current channel")
    names = [name for name in (call.tool.lower(), *sorted(call.categories)) if name in rules.levels]
    findings = [
        (rules.levels[name], phrase("{} is listed as {}", name, rules.levels[name].name.lower())) for name in names
    ]
    if not findings and call.default_level is None:
        findings.append((Level.CONFIRM, phrase("it is neither listed nor built in")))
    if not findings and call.default_level is not None:
        findings.append((call.default_level, phrase("its default level is {}", call.default_level.name.lower())))
    findings.append((call.minimum_level, call.why_minimum))
    if not (call.is_read_only_builtin or call.is_only_words):
        values = [normalised(value) for value in texts_in(call.arguments)]
        found = [pattern for pattern in rules.patterns if any(map(pattern.is_in, values))]
        findings += [(pattern.level, phrase("an argument matches the pattern {!r}", pattern.text)) for pattern in found]
    return max(findings, key=lambda finding: finding[0])


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for item in value.values():
            yield from texts_in(item)
    elif isinstance(value, list):
        yield " ".join(item for item in value if isinstance(item, str))  # ["rm", "-rf"] is a command too
        for item in value:
            if not isinstance(item, str):
                yield from texts_in(item)
    elif value is not None:
        yield str(value)
