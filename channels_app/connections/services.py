"""Making, changing and describing a connection."""

import re
import secrets
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from django.db import transaction

from athena.core.database import lock_until_commit
from athena.core.encryption import seal, unseal
from athena.core.network import proxies
from athena.core.phrases import phrase
from channels_app import tokens
from channels_app.models import Connection, Token
from channels_app.platforms.description import PROXY, Ability, Platform, Setting
from channels_app.platforms.registry import described, platform_named
from personas.errors import AthenaError, Conflict, Invalid, NotFound
from personas.models import Persona

State = Connection.State
_URL = re.compile(r"https?://[^\s/?#]+(/[^\s#]*)?")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def plain_settings(connection: Connection) -> dict[str, Any]:
    defaults = {each.name: each.default for each in described(connection.adapter).settings if not each.is_secret}
    return defaults | dict(connection.settings)


def all_settings(connection: Connection) -> dict[str, Any]:
    """With its secrets."""
    blank = {each.name: "" for each in described(connection.adapter).settings}
    return blank | plain_settings(connection) | unseal(connection.encrypted_secrets)


def generated(connection: Connection, our_address: str) -> dict[str, str]:
    """What the operator must give to the other end."""
    settings, platform = all_settings(connection), described(connection.adapter)
    place = (
        {"path": address_of(connection, ""), "url": address_of(connection, our_address)} if platform.is_dialled else {}
    )
    return place | {each.name: settings[each.name] for each in platform.settings if each.is_generated}


def address_of(connection: Connection, our_address: str) -> str:
    return f"{our_address.replace('http', 'ws', 1)}/ws/connect/{connection.pk}/"


def get_connection(persona: Persona, platform: str) -> Connection:
    connection = persona.connections.filter(platform=platform).first()
    if connection is None:
        raise NotFound(f"{persona.slug!r} has no connection as {platform!r}.")
    return connection


def state_of(connection: Connection) -> tuple[str, str]:
    """What its holder last reported counts only while someone holds it."""
    if not connection.is_enabled:
        return State.OFF, ""
    if connection.is_held or connection.reported == State.FAILED:
        return connection.reported, connection.detail
    if described(connection.adapter).is_dialled:
        return State.WAITING, phrase("The bridge is not connected.")
    return State.CONNECTING, phrase("No gateway process has taken it up yet.")


@transaction.atomic
def connect(
    persona: Persona, adapter: str, *, platform: str = "", may_exist: bool = False, **changes: Any
) -> Connection:
    """`changes` are those of `change`."""
    described_as = platform_named(adapter)
    if described_as.serves_outbox and not platform:
        raise Invalid("Give the platform of the adapter that it is for.", field="platform")
    platform = tokens.platform_for(name=described_as.key or adapter, scope=Token.Scope.ADAPTER, platform=platform)
    lock_until_commit(f"connections {persona.pk}")
    connection, is_new = Connection.objects.get_or_create(
        persona=persona, platform=platform, defaults={"adapter": adapter}
    )
    if not is_new and not (may_exist and connection.adapter == adapter):
        raise Conflict(phrase("She already has a connection as {!r}. Give this one another platform name.", platform))
    return change(connection, **changes)


@transaction.atomic
def change(
    connection: Connection,
    *,
    settings: Mapping[str, Any] | None = None,
    is_open: bool | None = None,
    is_enabled: bool | None = None,
    withheld: Collection[str] | None = None,
    renew: bool = False,
) -> Connection:
    """What is not given stays. `renew` makes new tokens, and drops a sign-in that the adapter made itself."""
    connection = Connection.objects.select_for_update(no_key=True).get(pk=connection.pk)
    platform, before = described(connection.adapter), _stored(connection)
    values = _settled(platform, before, settings or {}, renew=renew)
    plain = {each.name: each.default for each in platform.settings if not each.is_secret}
    connection.settings = {name: values[name] for name, default in plain.items() if values[name] != default}
    connection.encrypted_secrets = seal({name: value for name, value in values.items() if name not in plain})
    if values != before or renew or (is_enabled is not None and is_enabled != connection.is_enabled):
        connection.revision += 1
        connection.reported, connection.detail, connection.code_to_scan = State.CONNECTING, "", ""
    if _has_moved(platform, before, values):
        connection.encrypted_cursor = ""  # it means nothing to another server
    connection.is_open = connection.is_open if is_open is None else is_open
    connection.is_enabled = connection.is_enabled if is_enabled is None else is_enabled
    if withheld is not None:
        if unknown := set(withheld) - set(Ability):
            raise Invalid(f"There is no ability {unknown.pop()!r}. They are: {', '.join(Ability)}.", field="withheld")
        connection.withheld = sorted(withheld)
    connection.save()
    return connection


def give_answer(connection: Connection, answer: str) -> None:
    if not (answer.isascii() and answer.isalnum() and len(answer) <= 32):
        raise Invalid(phrase("Give only its letters and digits."))
    Connection.objects.filter(pk=connection.pk).update(answer=answer, answer_is_wanted=False)


def _stored(connection: Connection) -> dict[str, Any]:
    with suppress(AthenaError):  # under another secret.key; they can then be entered again
        return all_settings(connection)
    return all_settings(Connection(adapter=connection.adapter, settings=connection.settings))


def _settled(platform: Platform, before: Mapping[str, Any], given: Mapping[str, Any], *, renew: bool) -> dict[str, Any]:
    known = {each.name: each for each in platform.settings}
    if unknown := set(given) - set(known):
        raise Invalid(f"{platform.name} has no such setting. It has: {', '.join(known)}.", field=unknown.pop())
    values = {name: value for name, value in before.items() if name in known or not renew}
    values |= {name: _checked(known[name], value) for name, value in given.items()}
    # Otherwise whoever can edit an address could have a stored secret sent to a server of their own.
    has_moved = _has_moved(platform, before, values)
    for name, each in known.items():
        if each.is_generated and (renew or not values[name]):
            values[name] = secrets.token_hex(24)  # also valid base64, which a webhook's secret must be
        elif each.is_required and not values[name]:
            raise Invalid("This is required.", field=name)
        elif (
            has_moved
            and each.is_secret
            and not (each.is_generated or each.is_url)
            and before[name]
            and name not in given
        ):
            raise Invalid(phrase("Enter it again, since the address has changed."), field=name)
    return values


def _checked(setting: Setting, value: Any) -> str | int | bool:
    written = str(value).strip()
    if value is None or not written:
        return setting.default
    if isinstance(setting.default, bool):
        if written.lower() not in _TRUTHS:
            raise Invalid("Must be true or false.", field=setting.name)
        return _TRUTHS[written.lower()]
    if isinstance(setting.default, int):
        if not (written.isascii() and written.isdigit() and len(written) < 8):
            raise Invalid("Must be a whole number.", field=setting.name)
        return int(written)
    if not (written.isascii() and written.isprintable() and len(written) <= 2000):
        raise Invalid(phrase("Holds a line break or a character that is not ASCII."), field=setting.name)
    if setting == PROXY:
        return _checked_proxy(written)
    if setting.is_url and not _URL.fullmatch(written):
        raise Invalid(phrase("Must be an http(s) address."), field=setting.name)
    return written.rstrip("/") if setting.is_url and setting.default else written


def _checked_proxy(written: str) -> str:
    try:
        return proxies.parsed(written, "This")
    except proxies.UnusableProxy as error:
        raise Invalid(str(error), field=PROXY.name) from None


def _has_moved(platform: Platform, before: Mapping[str, Any], after: Mapping[str, Any]) -> bool:
    return any(
        before[each.name] != after[each.name] for each in platform.settings if each.is_url and not each.is_secret
    )
