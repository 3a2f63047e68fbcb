"""Who and what is allowed, as plain facts; and making a restored database allow no more than such facts do.

Like a tombstone, a fact is filed under a hash. Only a block says whom it is about, since a backup may not know them.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from django.contrib.auth.hashers import is_password_usable
from django.contrib.auth.models import User
from django.utils import timezone

from athena.core.phrases import phrase
from athena.mind import switches
from athena.mind.life import silences, stop_requests
from athena.mind.models import StopRequest, Switch
from athena.tools.models import Service
from channels_app import account_links, chat_options, chats
from channels_app.models import Admission, Channel, Connection, Identity, Membership, Person, Role
from channels_app.tombstones import digest
from memory.knowledge import documents
from memory.models import Timer
from personas import config, presence
from personas.models import Persona
from personas.options import INSTALLATION_ONLY

Facts = dict[str, Any]  # JSON. What is missing, or None, has been removed
Kept = Iterator[str]  # a sentence for each thing that was narrowed, with `{}` for how many there were


def _lower_limit(then: float, now: float) -> float:
    return min(filter(None, (then, now)), default=0)


def _later(then: object, now: object) -> object:
    return now


_NARROWER: dict[str, Callable[[Any, Any], Any]] = {
    "group_privacy": lambda then, now: "members" if now == "members" else then,
    "soul_changes": lambda then, now: "ask" if now == "ask" else then,
    "web_fetch_hosts": lambda then, now: " ".join(host for host in then.split() if host in now.split()),
    "tools_off": lambda then, now: [*then, *(name for name in now if name not in then)],
    **dict.fromkeys(["shell_enabled", "works_per_day", "tasks_at_once", "task_token_budget"], min),
    **dict.fromkeys(["chat_share", "guest_share"], min),
    **dict.fromkeys(["voice_is_locked", "appearance_is_locked"], max),
    **dict.fromkeys(["daily_token_budget", "daily_cost_budget", "turns_per_minute"], _lower_limit),
    # An older, shorter retention would delete what has been kept on purpose; a longer one would keep what was to go.
    **dict.fromkeys(["trace_days", "failed_trace_days", "attention_days", "delivery_days", "mood_days"], _later),
    **dict.fromkeys(["usage_days", *INSTALLATION_ONLY], _later),
}


def gather() -> Facts:
    facts = _scoped(None)
    facts |= {_key("service", each.kind): each.is_enabled for each in Service.objects.all()}
    for user in User.objects.all():
        password = digest(user.password) if is_password_usable(user.password) else ""
        facts[_key("operator", user.username)] = [user.is_active, user.is_superuser, password]
    for persona in Persona.objects.all():
        facts |= facts_of(persona)
    return facts


def facts_of(persona: Persona) -> Facts:
    slug, facts = persona.slug, _scoped(persona)
    facts[_key("disabled", slug)] = presence.presence_of(persona.pk).is_disabled
    for identity in Identity.objects.filter(persona=persona).select_related("person"):
        facts[_key("role", slug, identity.key)] = identity.person.role
        facts[_key("person", slug, identity.key)] = identity.person_id
    for identity in Identity.objects.filter(persona=persona, person__stop_request__isnull=False):
        facts[_key("stop", slug, identity.key)] = True
    for channel in persona.channels.filter(privacy=Channel.Privacy.OPEN):
        facts[_key("open", slug, channel.key)] = True
    for channel in persona.channels.exclude(quiet_until=None):
        facts[_key("quiet", slug, channel.key)] = channel.quiet_until and channel.quiet_until.isoformat()
    for channel in persona.channels.filter(options__has_key="tools_off"):
        facts[_key("tools", slug, channel.key)] = channel.options["tools_off"]
    for document in persona.documents.exclude(channels=None):
        facts[_key("document", slug, document.name)] = [digest(each) for each in document.channels or ()]
    facts |= dict.fromkeys(_memberships(persona), True)
    for each in persona.connections.all():
        facts[_key("connection", slug, each.platform)] = [each.is_enabled, each.is_open, each.withheld]
        facts[_key("revision", slug, each.platform)] = [each.pk, each.revision]
    for key, admission in _admissions(persona):
        if admission.state == Admission.State.BLOCKED:
            blocked = [slug, admission.connection.platform, admission.kind, admission.subject]
            facts[_key("block", *blocked)] = blocked
        elif admission.state == Admission.State.APPROVED:
            facts[key] = True
    for pk, due_at in Timer.objects.filter(persona=persona, due_at__isnull=False).values_list("pk", "due_at"):
        facts[_key("timer", pk)] = due_at and due_at.isoformat()
    return facts


def as_disabled(persona: Persona) -> Facts:
    return {_key("disabled", persona.slug): True}


def narrow(facts: Facts, *, is_later: bool) -> list[str]:
    """Returns what it did. Only in a later state of the same installation does a missing fact mean a removal."""
    done = list(_block(facts))
    if is_later:
        done += [*_operators(facts), *_services(facts), *_options(facts), *_switches(facts)]
        for persona in Persona.objects.all():
            for step in (_presence, _links, _roles, _stops, _groups, _chats, _documents, _connections, _timers):
                done += step(persona, facts)
    return [phrase(sentence, count) for sentence, count in Counter(done).items()]


def _key(kind: str, *names: object) -> str:
    return f"{kind} {digest(*names)}"


def _of_kind(facts: Facts, kind: str) -> list[Any]:
    return [value for key, value in facts.items() if key.startswith(f"{kind} ") and value is not None]


def _scoped(persona: Persona | None) -> Facts:
    """What can be set for all, or for her."""
    slug, options = persona.slug if persona else "", config.options_for(persona.pk if persona else None)
    facts: Facts = {_key("option", slug, name): getattr(options, name) for name in _NARROWER}
    for switch in Switch.objects.filter(persona=persona).select_related("channel"):
        place = [switch.subject, slug, digest(switch.channel.key) if switch.channel else ""]
        facts[_key("switch", *place)] = [*place, switch.is_on]
    return facts


def _memberships(persona: Persona) -> dict[str, int]:
    """Of groups. In a private chat, a member is whose chat it is."""
    rows = Membership.objects.filter(channel__persona=persona, channel__kind=Channel.Kind.GROUP)
    named = rows.values_list("pk", "channel__platform", "channel__external_id", "identity__external_id")
    return {_key("member", persona.slug, *names): pk for pk, *names in named}


def _admissions(persona: Persona) -> Iterator[tuple[str, Admission]]:
    for each in Admission.objects.filter(connection__persona=persona).select_related("connection"):
        yield _key("approved", persona.slug, each.connection.platform, each.kind, each.subject), each


def _block(facts: Facts) -> Kept:
    for slug, platform, kind, subject in _of_kind(facts, "block"):
        if connection := Connection.objects.filter(persona__slug=slug, platform=platform).first():
            admission = connection.admissions.get_or_create(kind=kind, subject=subject)[0]
            if admission.state != Admission.State.BLOCKED:
                connection.admissions.filter(pk=admission.pk).update(state=Admission.State.BLOCKED)
                yield phrase("People and groups that stay blocked: {}.")


def _operators(facts: Facts) -> Kept:
    """In their own home they are carried over whole, so this is for a new one."""
    for user in User.objects.all():
        if now := facts.get(_key("operator", user.username)):
            before = (user.is_active, user.is_superuser, user.password)
            user.is_active, user.is_superuser = user.is_active and now[0], user.is_superuser and now[1]
            if now[2] not in ("", digest(user.password)):
                user.set_unusable_password()
            if before != (user.is_active, user.is_superuser, user.password):
                user.save()
                yield phrase("Operators whose old rights or password do not come back: {}.")


def _services(facts: Facts) -> Kept:
    for service in Service.objects.filter(is_enabled=True):
        if not facts.get(_key("service", service.kind)):
            Service.objects.filter(pk=service.pk).update(is_enabled=False)
            yield phrase("Services, skills, plugins and MCP servers that stay off: {}.")


def _options(facts: Facts) -> Kept:
    scopes = [(None, "", None), *((each, each.slug, each.pk) for each in Persona.objects.all())]
    in_backup = {pk: config.options_for(pk) for _, _, pk in scopes}
    for persona, slug, pk in scopes:
        inherited = config.options_for(pk)
        for name, narrower in _NARROWER.items():
            if (now := facts.get(_key("option", slug, name))) is not None:
                wanted = narrower(getattr(in_backup[pk], name), now)
                if wanted != getattr(inherited, name):
                    config.store_changes(persona=persona, changes={name: wanted})
                    yield phrase("Limits and retention options that stay as they were last set: {}.")


def _switches(facts: Facts) -> Kept:
    """Each place is on only if it was on both times. The widest come first, since the others inherit from them."""

    def is_on(rows: dict[tuple[str, ...], bool], place: tuple[str, ...]) -> bool:
        subject, slug, _ = place
        return next((rows[each] for each in (place, (subject, slug, ""), (subject, "", "")) if each in rows), True)

    personas = {each.slug: each for each in Persona.objects.all()}
    own = [row for scope in (None, *personas.values()) for row in _of_kind(_scoped(scope), "switch")]
    then, now = ({tuple(row[:3]): row[3] for row in rows} for rows in (own, _of_kind(facts, "switch")))
    result = dict(then)
    for place in sorted({*then, *now}):
        (subject, slug, chat), wanted = place, is_on(then, place) and is_on(now, place)
        persona = personas.get(slug)
        channels = persona.channels.all() if persona and chat else ()
        channel = next((each for each in channels if digest(each.key) == chat), None)
        if wanted != is_on(result, place) and (bool(persona), bool(channel)) == (bool(slug), bool(chat)):
            result[place] = wanted
            switches.flip(subject, persona=persona, channel=channel, is_on=wanted)
            if not wanted:
                yield phrase("Services, skills, plugins and MCP servers that stay off: {}.")


def _presence(persona: Persona, facts: Facts) -> Kept:
    if facts.get(_key("disabled", persona.slug), True) and not presence.presence_of(persona.pk).is_disabled:
        presence.change(persona.pk, is_disabled=True)
        yield phrase("Personas who were switched off or deleted, and are off: {}.")


def _links(persona: Persona, facts: Facts) -> Kept:
    for person in persona.people.prefetch_related("identities"):
        now = {each: facts.get(_key("person", persona.slug, each.key)) for each in person.identities.all()}
        people = {pk for pk in now.values() if pk}
        stays = person.pk if person.pk in people else min(people, default=None)  # whoever is unlinked gets a new id
        for identity, pk in now.items():
            if pk not in (stays, None):
                account_links.unlink(Identity.objects.get(pk=identity.pk))
                yield phrase("Accounts that stay unlinked: {}.")


def _roles(persona: Persona, facts: Facts) -> Kept:
    for person in persona.people.exclude(role=Role.GUEST).prefetch_related("identities"):
        roles = [facts.get(_key("role", persona.slug, each.key)) or Role.GUEST for each in person.identities.all()]
        if (lowest := min([person.role, *roles], key=lambda role: Role(role).rank)) != person.role:
            Person.objects.filter(pk=person.pk).update(role=lowest)
            yield phrase("Roles that stay lowered: {}.")


def _stops(persona: Persona, facts: Facts) -> Kept:
    for identity in Identity.objects.filter(persona=persona):
        has_said_stop = facts.get(_key("stop", persona.slug, identity.key))
        if has_said_stop and not StopRequest.objects.filter(person=identity.person_id).exists():
            stop_requests.leave_alone(identity.person_id)
            yield phrase("People who have told her to stop, and are left alone: {}.")


def _groups(persona: Persona, facts: Facts) -> Kept:
    for channel in persona.channels.filter(privacy=Channel.Privacy.OPEN):
        if not facts.get(_key("open", persona.slug, channel.key)):
            chats.change_settings(channel, privacy=Channel.Privacy.MEMBERS)
            yield phrase("Groups that stay closed: {}.")
    Membership.objects.filter(pk__in=[pk for key, pk in _memberships(persona).items() if not facts.get(key)]).delete()


def _chats(persona: Persona, facts: Facts) -> Kept:
    for channel in persona.channels.all():
        written = facts.get(_key("quiet", persona.slug, channel.key))
        if written and (until := datetime.fromisoformat(written)) > (channel.quiet_until or timezone.now()):
            silences.hush(channel, until)
            yield phrase("Chats in which she stays quiet: {}.")
        if off := facts.get(_key("tools", persona.slug, channel.key)):
            then = chat_options.options_in(persona.pk, channel).tools_off
            if (wanted := _NARROWER["tools_off"](then, off)) != then:
                chat_options.change(channel, {"tools_off": wanted})
                yield phrase("Chats whose tools stay off: {}.")


def _documents(persona: Persona, facts: Facts) -> Kept:
    for document in persona.documents.all():
        if (now := facts.get(_key("document", persona.slug, document.name))) is not None:
            then = (
                [str(each.key) for each in persona.channels.all()] if document.channels is None else document.channels
            )
            if (wanted := [each for each in then if digest(each) in now]) != document.channels:
                documents.limit(document, wanted)
                yield phrase("Documents that stay limited to some chats: {}.")


def _connections(persona: Persona, facts: Facts) -> Kept:
    for connection in persona.connections.all():
        is_enabled, is_open, withheld = facts.get(_key("connection", persona.slug, connection.platform)) or [0, 0, []]
        # Its token may have been replaced, in a home whose secrets are not at hand.
        pk, revision = facts.get(_key("revision", persona.slug, connection.platform)) or [None, 0]
        is_stale = pk != connection.pk or revision > connection.revision
        narrowed = {
            "is_enabled": connection.is_enabled and bool(is_enabled) and not is_stale,
            "is_open": connection.is_open and bool(is_open),
            "withheld": sorted({*connection.withheld, *withheld}),
        }
        if any(getattr(connection, name) != value for name, value in narrowed.items()):
            Connection.objects.filter(pk=connection.pk).update(**narrowed)
            yield phrase("Connections that are off, closed or limited, since they were changed or removed: {}.")
    for key, admission in _admissions(persona):
        if admission.state == Admission.State.APPROVED and not facts.get(key):
            admission.delete()
            yield phrase("Approvals that stay withdrawn: {}.")


def _timers(persona: Persona, facts: Facts) -> Kept:
    for timer in Timer.objects.filter(persona=persona, due_at__isnull=False):
        now = facts.get(_key("timer", timer.pk))
        due_at = max(datetime.fromisoformat(now), timer.due_at) if now and timer.due_at else None
        if due_at != timer.due_at:
            Timer.objects.filter(pk=timer.pk).update(due_at=due_at)
            yield phrase("Timers that have fired or were dropped, and are not repeated: {}.")
