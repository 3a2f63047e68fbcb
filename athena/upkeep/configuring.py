"""Changing options, with the checks that only the upper layers can make."""

from collections.abc import Mapping
from typing import Any

from athena.mind.prompt.preview import check_overrides
from personas import config
from personas.errors import Invalid
from personas.models import Persona


def configure(persona: Persona | None, changes: Any) -> None:
    if not isinstance(changes, Mapping):
        raise Invalid('Give a JSON object, such as {"burst_seconds": 2}.')
    check_overrides(config.check_changes(changes))
    config.store_changes(persona=persona, changes=changes)


def current(persona: Persona | None) -> dict[str, Any]:
    return config.options_for(persona.pk if persona else None).model_dump()
