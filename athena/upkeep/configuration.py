"""Changing options, with the checks that only the upper layers can make."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from athena.core.phrases import phrase
from athena.mind.context.preview import check_overrides
from athena.upkeep import periodic
from personas import config
from personas.errors import Invalid
from personas.models import Persona
from personas.options import INSTALLATION_ONLY


def configure(persona: Persona | None, changes: Any) -> None:
    if not isinstance(changes, Mapping):
        raise Invalid('Give a JSON object, such as {"burst_seconds": 2}.')
    for name in INSTALLATION_ONLY:
        if persona and changes.get(name) is not None:
            raise Invalid(phrase("It is for the whole installation. Set it without a persona."), field=name)
    check_overrides(config.check_changes(changes))
    config.store_changes(persona=persona, changes=changes)
    if any(name in changes for name in periodic.OPTIONS):
        transaction.on_commit(periodic.bring_forward)


def current(persona: Persona | None) -> dict[str, Any]:
    return config.options_for(persona.pk if persona else None).model_dump()
