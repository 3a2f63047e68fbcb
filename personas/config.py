"""Stored options. A persona's own value wins over the installation's, which wins over the default."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from django.db import transaction
from django.db.models import F, Q
from pydantic import ValidationError

from athena.core.table_cache import cached
from personas.errors import Invalid
from personas.models import Persona, StoredOption
from personas.options import Options


@cached(StoredOption)
def options_for(persona_id: int | None) -> Options:
    values: dict[str, Any] = {}
    for key, _, value in stored_values(persona_id):
        if key in Options.model_fields:
            values[key] = _merged(values.get(key, {}), value) if isinstance(value, dict) else value
    return Options(**values)


def _merged(inherited: dict[str, str], own: dict[str, str]) -> dict[str, str]:
    """An option that holds several things inherits each by itself. An empty one goes back to the default."""
    return {name: value for name, value in (inherited | own).items() if value}


def sources_for(persona_id: int | None) -> dict[str, str]:
    """Where each value comes from: the `persona`, the `installation` or the `default`."""
    stored = {key: "persona" if owner else "installation" for key, owner, _ in stored_values(persona_id)}
    return dict.fromkeys(Options.model_fields, "default") | stored


def stored_values(persona_id: int | None) -> list[tuple[str, int | None, Any]]:
    """The installation's, then hers."""
    rows = StoredOption.objects.filter(Q(persona=None) | Q(persona=persona_id))
    return list(rows.order_by(F("persona_id").asc(nulls_first=True)).values_list("key", "persona_id", "value"))


def own_values(persona: Persona | None) -> dict[str, Any]:
    return dict(StoredOption.objects.filter(persona=persona).values_list("key", "value"))


def check_changes(changes: Mapping[str, Any]) -> Options:
    for key in changes:
        if key not in Options.model_fields:
            hint = "".join(f" Did you mean {name}?" for name in get_close_matches(key, Options.model_fields, 1))
            raise Invalid(f"There is no such option.{hint}", field=key)
    try:
        return Options(**{key: value for key, value in changes.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        raise Invalid(first["msg"].removeprefix("Value error, ") + ".", field=str(first["loc"][0])) from None


@transaction.atomic
def store_changes(*, persona: Persona | None, changes: Mapping[str, Any]) -> None:
    """`None` as a value goes back to the inherited one."""
    check_changes(changes)
    for key, value in changes.items():
        if value is None:
            StoredOption.objects.filter(persona=persona, key=key).delete()
        else:
            StoredOption.objects.update_or_create(persona=persona, key=key, defaults={"value": value})
