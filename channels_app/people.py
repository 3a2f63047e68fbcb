from collections.abc import Collection, Iterable, Mapping, Sequence

from django.db import IntegrityError, transaction
from django.db.models import Func, JSONField, QuerySet, TextField, Value
from django.db.models.functions import Cast

from athena.core import sql
from athena.core.phrases import phrase
from athena.core.rows import Columns, insert
from athena.core.text import storable
from channels_app import tombstones
from channels_app.chats import lock_channel
from channels_app.keys import Key
from channels_app.models import Channel, Identity, Membership, Message, Person
from personas.errors import Invalid, NotFound
from personas.models import Persona

_IDENTITY = Columns(Identity, "person")
_BY_IDS = f"""
SELECT {_IDENTITY} FROM channels_app_identity identity JOIN channels_app_person person ON person.id = person_id
WHERE identity.persona_id = %(persona)s AND platform = %(platform)s AND external_id = ANY(%(ids)s)
"""
_NOTE_MEMBERS = """
INSERT INTO channels_app_membership AS known (channel_id, identity_id, name)
SELECT %(channel)s, * FROM unnest(%(identities)s::bigint[], %(names)s::text[])
ON CONFLICT (channel_id, identity_id) DO UPDATE SET name = excluded.name WHERE excluded.name NOT IN ('', known.name)
"""
_RANK = """
UPDATE channels_app_membership known SET rank = given.rank
FROM unnest(%(identities)s::bigint[], %(ranks)s::text[]) given(identity, rank)
WHERE channel_id = %(channel)s AND identity_id = given.identity AND known.rank <> given.rank
"""
_LEADERS = """
SELECT name, rank FROM channels_app_membership WHERE channel_id = %(channel)s AND rank <> 'member' AND name <> ''
ORDER BY rank DESC, id LIMIT 10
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


def join(channel: Channel, identities: Sequence[Identity], *, is_from_history: bool = False) -> None:
    rows = [Membership(channel=channel, identity=identity, is_from_history=is_from_history) for identity in identities]
    insert(rows, unless_there=True)


def join_by_name(channel: Channel, names: Mapping[int, str]) -> None:
    """`names` are what they go by there, by the id of their identity. An empty one keeps what is known."""
    sql.execute(_NOTE_MEMBERS, channel=channel.pk, identities=list(names), names=list(names.values()))


def set_ranks(channel: Channel, ranks: Mapping[int, str]) -> None:
    """By the id of their identity."""
    if ranks:
        sql.execute(_RANK, channel=channel.pk, identities=list(ranks), ranks=list(ranks.values()))


def ask_leaders(channel: Channel) -> sql.Pending[list[tuple[str, str]]]:
    """The name and rank of the group's owner and admins, as far as she has met them."""
    return sql.query(_LEADERS, list, channel=channel.pk)


def members_by_id(channel: Channel) -> dict[str, str]:
    """The name that each goes by there, by their id on the platform."""
    return dict(channel.memberships.exclude(name="").values_list("identity__external_id", "name"))


def leave(channel: Channel, senders: Sequence[str]) -> None:
    channel.memberships.filter(identity__external_id__in=senders).delete()
    tombstones.lay(channel.persona_id, (tombstones.of_membership(channel.key, sender) for sender in senders))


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
    leave(channel, left)
    return channel


def mentioning(identity: Identity) -> QuerySet[Message]:
    on_its_platform = Message.objects.filter(channel__persona=identity.persona_id, channel__platform=identity.platform)
    return on_its_platform.filter(mentions__has_key=identity.external_id)


def remove_from_mentions(person_ids: Collection[int]) -> None:
    """What others wrote stays, without the record of whom it meant."""
    for identity in Identity.objects.filter(person__in=person_ids):
        rest = Func(
            "mentions",
            Cast(Value(identity.external_id), TextField()),
            function="jsonb_delete",
            output_field=JSONField(),
        )
        mentioning(identity).update(mentions=rest)
