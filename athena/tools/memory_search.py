"""Digging in her memory: by words, by person, chat and time, or round an earlier result."""

from dataclasses import asdict
from datetime import UTC, datetime, time, timedelta
from typing import Any

from django.db.models import Q
from pydantic import Field

from athena.core.language import tr
from athena.core.text import clip
from athena.mind.context.recollections import as_recalled
from athena.mind.registry import Arguments, Result, Scene
from athena.mind.traces.provenance import Seen
from channels_app.models import Channel, Identity, Message
from memory import browsing
from memory.audience import Audience
from memory.recall import Hit, as_hits, recall
from memory.search.candidates import Limits
from memory.search.dates import spans_in
from memory.search.index import HERSELF
from memory.search.request import Search
from memory.search.within import Within
from personas.errors import Invalid

LONGEST_RESULT = 300
RANKED, LISTED, FACTS_LISTED = 10, 30, 40
_THE_ASKER, _THIS_CHAT = {"me", "我"}, {"here", "this chat", "这里", "本群"}


class Digging(Arguments):
    query: str = Field("", max_length=2000, description="Empty lists the latest.")
    person: str = Field("", max_length=200)
    chat: str = Field("", max_length=200, description="Name, or here.")
    since: str = Field("", max_length=50)
    until: str = Field("", max_length=50)
    around: int | None = Field(None, description="A result's ref.")
    limit: int | None = Field(None, ge=1, le=LISTED)


def memory_search(scene: Scene, digging: Digging) -> Result:
    audience, now, seen = scene.audience(), scene.now(), Seen()

    def told(hits: list[Hit]) -> list[dict[str, Any]]:
        for hit in hits:
            seen.add(hit.item, used=True)
        return [_described(hit, scene.channel, now) for hit in hits]

    if digging.around:
        if not (talk := browsing.talk_round(audience, digging.around, digging.limit or RANKED)):
            raise Invalid(tr("No result has that ref."), field="around")
        return Result({"results": told(as_hits(talk, audience))}, seen=seen)

    name, within = digging.person.strip(), _within(scene, audience, digging)
    facts = list(browsing.facts_about(audience, within.person_id, name, now.date())[:FACTS_LISTED]) if name else []
    if within.speakers == () and not facts:
        raise Invalid(tr("You know nobody by that name here."), field="person")
    found: dict[str, Any] = {"facts": told([Hit(each, 0) for each in facts])} if name else {}
    waking = list(Message.objects.filter(stimuli__turn=scene.turn).values_list("pk", flat=True))
    if digging.query.strip():
        limits = Limits(skip_messages=waking, wanted=digging.limit or RANKED, within=within)
        hits = recall(Search(scene.persona, audience, digging.query, now, scene.turn.requester_id, limits))
        found["results"] = told([hit for hit in hits if hit.is_correction or hit.item not in facts])
    elif within != Within():
        talk, earlier = browsing.latest_messages(
            audience, within, digging.limit or (RANKED if name else LISTED), waking
        )
        found["results"] = told(as_hits(talk, audience))
        found |= {"earlier_not_shown": earlier} if earlier else {}
    else:
        raise Invalid(tr("Give a query, a person, a chat or a time."))
    return Result(found, seen=seen)


def _described(hit: Hit, here: Channel | None, now: datetime) -> dict[str, Any]:
    told = asdict(as_recalled(hit, here, now.tzinfo or UTC))
    told |= {"text": clip(told["text"], LONGEST_RESULT), "ref": isinstance(hit.item, Message) and hit.item.pk}
    return {key: value for key, value in told.items() if value and key != "is_from_here"}


def _within(scene: Scene, audience: Audience, digging: Digging) -> Within:
    name, chat, now = digging.person.strip(), digging.chat.strip(), scene.now()
    speakers, person_id = _speaker_meant(scene, audience, name) if name else (None, None)
    since = _period(digging.since, now, field="since")[0] if digging.since.strip() else None
    until = _period(digging.until, now, field="until")[1] if digging.until.strip() else None
    return Within(speakers, person_id, _chat_meant(scene, audience, chat).pk if chat else None, since, until)


def _speaker_meant(scene: Scene, audience: Audience, name: str) -> tuple[tuple[int, ...], int | None]:
    """Their identities and their id. Only what they were called within the audience counts as their name."""
    if name.casefold() in map(str.casefold, scene.persona.names):
        return (HERSELF,), None
    said = Message.objects.filter(channel__in=audience.channel_ids, sender__isnull=False).exclude(
        act=Message.Act.COMMAND
    )
    ways = [Q(sender_name__iexact=name), Q(sender__external_id=name), Q(sender_name__istartswith=f"{name} ")]
    if name.casefold() in _THE_ASKER:
        ways = [Q(sender__person=scene.turn.requester_id)]
    for way in ways:
        people = dict(said.filter(way).order_by().values_list("sender__person", "sender__external_id").distinct())
        if len(people) > 1:
            ids = ", ".join(sorted(people.values()))
            raise Invalid(tr("Several people have that name. Give one of their ids: {}", ids), field="person")
        for person_id in people:
            return tuple(Identity.objects.filter(person=person_id).values_list("pk", flat=True)), person_id
    return (), None


def _chat_meant(scene: Scene, audience: Audience, name: str) -> Channel:
    """A chat outside the audience is never read, so it gets the same answer as one that does not exist."""
    name = name.casefold()
    if scene.channel and name in _THIS_CHAT | {tr("this chat")}:
        return scene.channel
    chats = list(Channel.objects.filter(pk__in=audience.channel_ids).order_by("pk"))
    exact = [each for each in chats if name in map(str.casefold, (each.name, str(each.key), each.external_id))]
    meant = exact or [each for each in chats if each.name and name in tr("the group {}", each.name).casefold()]
    if len(meant) != 1:
        known = ", ".join(f"{each.name} {each.key}".strip() for each in (meant or chats)[-20:])
        raise Invalid(tr("Name one of these chats: {}", known), field="chat")
    return meant[0]


def _period(written: str, now: datetime, *, field: str) -> tuple[datetime, datetime]:
    """Where it starts and ends, so that `until` takes in all of the day or the minute that it names."""
    try:
        if ":" not in written:
            span = spans_in(written, now.date())[0]
            first, last = span.first, span.last + timedelta(days=1)
            return datetime.combine(first, time(), now.tzinfo), datetime.combine(last, time(), now.tzinfo)
        day, _, clock = written.strip().replace("T", " ").rpartition(" ")
        hour = time.fromisoformat(clock.zfill(5))
        start = datetime.combine(spans_in(day, now.date())[0].first if day else now, hour, hour.tzinfo or now.tzinfo)
    except (IndexError, ValueError):
        raise Invalid(tr("Write it as YYYY-MM-DD or YYYY-MM-DD HH:MM."), field=field) from None
    return start, start + timedelta(minutes=1)
