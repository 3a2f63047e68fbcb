from collections.abc import Iterable, Sequence

from django.db import IntegrityError, transaction

from athena.core import sql
from athena.core.phrases import phrase
from athena.core.rows import Columns, insert
from athena.core.text import storable
from channels_app import tombstones
from channels_app.chats import lock_channel
from channels_app.keys import Key
from channels_app.models import Channel, Identity, Membership, Person
from personas.errors import Invalid, NotFound
from personas.models import Persona

_IDENTITY = Columns(Identity, "person")
_BY_IDS = f"""
SELECT {_IDENTITY} FROM channels_app_identity identity JOIN channels_app_person person ON person.id = person_id
WHERE identity.persona_id = %(persona)s AND platform = %(platform)s AND external_id = ANY(%(ids)s)
"""


def ask_identities(persona_id: int, platform: str, ids: Iterable[str]) -> sql.Pending[dict[str, Identity]]:
    """Those that she knows, by their id on the platform."""

    def by_id(rows: sql.Rows) -> dict[str, Identity]:
        return {identity.external_id: identity for identity in _IDENTITY.all(rows)}

    return sql.query(_BY_IDS, by_id, persona=persona_id, platform=platform, ids=list(ids))


def find_identity(persona_id: int, key: Key) -> Identity | None:
    return ask_identities(persona_id, key.platform, [key.id]).get().get(key.id)


def get_identity(persona: Persona, key: Key) -> Identity:
    identity = find_identity(persona.pk, key)
    if identity is None:
        raise NotFound(phrase("{!r} knows nobody as {!r}.", persona.slug, str(key)))
    return identity


def meet(*, persona_id: int, key: Key, name: str = "", is_bot: bool = False, known: Identity | None = None) -> Identity:
    """The identity for this key; a new one belongs to a new guest. `known` is it, if the caller has it already."""
    identity = known or find_identity(persona_id, key)
    if identity is None:
        try:
            with transaction.atomic():
                person = Person.objects.create(persona_id=persona_id, name=name or key.id)
                return person.identities.create(
                    persona_id=persona_id, platform=key.platform, external_id=key.id, is_bot=is_bot
                )
        except IntegrityError:  # they spoke in two channels at once
            identity = Identity.objects.get(persona=persona_id, platform=key.platform, external_id=key.id)
    if name and identity.person.name == key.id != name:
        identity.person.name = name
        identity.person.save(update_fields=["name"])
    if is_bot and not identity.is_bot:
        identity.is_bot = True
        identity.save(update_fields=["is_bot"])
    return identity


def join(channel: Channel, identities: Sequence[Identity]) -> None:
    insert([Membership(channel=channel, identity=identity) for identity in identities], unless_there=True)


@transaction.atomic
def set_role(*, persona: Persona, key: Key, role: str, name: str = "") -> tuple[Person, bool]:
    """Return the person, and whether they are new."""
    is_new = find_identity(persona.pk, key) is None
    person = meet(persona_id=persona.pk, key=key, name=name).person
    person.role, person.name = role, name or person.name
    person.save(update_fields=["role", "name"])
    return person, is_new


def rename(person: Person, name: str) -> None:
    if not name.strip() or storable(name) != name:
        raise Invalid(phrase("A name cannot be empty, or hold a NUL character."))
    person.name = name.strip()
    person.save(update_fields=["name"])


@transaction.atomic
def change_members(*, persona: Persona, key: Key, joined: Sequence[str], left: Sequence[str]) -> Channel:
    channel = lock_channel(persona, key, Channel.Kind.GROUP)
    join(channel, [meet(persona_id=persona.pk, key=Key(key.platform, sender)) for sender in sorted(joined)])
    channel.memberships.filter(identity__external_id__in=left).delete()
    tombstones.lay(persona.pk, (tombstones.of_membership(key, sender) for sender in left))
    return channel
