"""The audit log of REST and the commands. It holds names, numbers and choices, and no text from a chat and no key."""

import re
from collections.abc import Mapping
from typing import Any

from athena.upkeep.models import AuditEntry

Way = AuditEntry.Way
_MOST_FIELDS = 100
# Each is a word from a short list, or a name that an operator chose.
_PLAIN = (
    *("role", "privacy", "dial", "state", "kind", "task", "adapter", "platform", "scope", "slug", "withheld"),
    *("group_privacy", "soul_changes", "consolidation_mode", "time_zone"),
)


def record(way: str, *, actor: str, persona: str, action: str, facts: Mapping[str, object]) -> None:
    detail = ", ".join(
        name if value is ... else f"{name}: {value}" for name, value in facts.items() if value is not None
    )
    AuditEntry.objects.create(way=way, actor=actor, persona=persona, action=action, detail=detail)


def without_text(given: Mapping[str, Any]) -> dict[str, object]:
    """Of any other field only the name is left, with `...` for its value."""
    names = [name for name in given if re.fullmatch(r"[a-z_]{1,40}", name)][:_MOST_FIELDS]
    return {name: _shown(name, given[name]) for name in names}


def _shown(name: str, value: object) -> object:
    if isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        is_an_amount = name.endswith(("_budget", "_days", "_hours", "_seconds", "_kept", "_capacity", "_per_minute"))
        return value if is_an_amount else ...  # any other may be a text, a key or a person's id, sent as a number
    words = " ".join(map(str, value)) if isinstance(value, list) else value
    return words if name in _PLAIN and isinstance(words, str) and re.fullmatch(r"[\w /+.-]{1,80}", words) else ...
