"""Turning a proposal into memories. It can cite and change only what it was shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, tzinfo
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from athena.core.database import lock_until_commit
from athena.core.language import tr
from channels_app.models import Channel, Message, Role
from memory import growth, nicknames, store
from memory.audience import Audience, same_audience
from memory.briefing import ask_standings
from memory.consolidation import capacity, follow_ups
from memory.consolidation.proposal import (
    Change,
    NewDiaryEntry,
    NewEpisode,
    NewFact,
    NewFollowUp,
    NewHabit,
    NewInterest,
    NewNickname,
    NewRelationship,
    NewSlang,
    NewStyleExample,
    NewTie,
    Proposal,
)
from memory.models import (
    DeepMemory,
    DiaryEntry,
    Episode,
    Fact,
    Habit,
    Interest,
    Memory,
    Nickname,
    Relationship,
    Slang,
    SoulProposal,
    StyleExample,
    Tie,
)
from memory.search.terms import telling_terms
from personas.config import options_for
from personas.errors import Invalid

STYLE_EXAMPLES, LONGEST_EXAMPLE = 5, 80  # a sample of how a chat talks now, so a new one takes an old one's place
Item = TypeVar("Item")


@dataclass(frozen=True)
class Someone:
    person_id: int
    name: str


@dataclass(frozen=True)
class Shown:
    """What a proposal's labels stand for."""

    persona_id: int
    channel: Channel | None
    messages: Mapping[str, Message]
    people: Mapping[str, Someone]
    memories: dict[str, Memory] = field(default_factory=dict)
    zone: tzinfo = UTC
    needs_sources: bool = True


@transaction.atomic
def apply(proposal: Proposal, shown: Shown) -> list[Memory]:
    """All of it or none of it. Raises Invalid or Conflict with a cause that she can act on."""
    lock_until_commit(f"memories {shown.persona_id}")
    if shown.channel:
        Channel.objects.select_for_update(no_key=True).get(pk=shown.channel.pk)
    audience = same_audience(shown.channel) if shown.channel else Audience(shown.persona_id, [])
    options = options_for(shown.persona_id)
    before = capacity.stores(shown.persona_id, audience.channel_ids, options)
    labels = [*proposal.let_go, *(label for change in proposal.changes() for label in change.replaces)]
    dropped = {_look_up(shown.memories, label, "memory").pk for label in labels}
    if Memory.objects.filter(pk__in=dropped).count() != len(dropped):
        raise Invalid(tr("One of the memories that you meant to replace is no longer there."))
    kept = [memory for change in proposal.changes() if (memory := _keep(change, shown, audience, dropped))]
    if proposal.style:
        examples = StyleExample.objects.filter(channel=shown.channel).exclude(pk__in=dropped).order_by("-pk")
        dropped.update(examples.values_list("pk", flat=True)[STYLE_EXAMPLES:])
    store.discard(shown.persona_id, dropped)
    capacity.check_room(before, capacity.stores(shown.persona_id, audience.channel_ids, options))
    if wish := proposal.soul:
        change = SoulProposal(
            persona_id=shown.persona_id, channel=shown.channel, **wish.model_dump(exclude={"sources"})
        )
        # It can draw on anything that was before her, cited or not.
        cited = [_look_up(shown.messages, label, "message").pk for label in wish.sources]
        change.origins = [origin for memory in shown.memories.values() for origin in memory.origins]
        senders = (message.sender for message in shown.messages.values() if message.sender)
        growth.propose(change, sources=cited, may_apply=all(each.person.role != Role.GUEST for each in senders))
    return kept


def _look_up(shown: Mapping[str, Item], label: str, what: str) -> Item:
    if label not in shown:
        raise Invalid(tr("There is no {} {!r} among those shown.", tr(what), label))
    return shown[label]


def _keep(change: Change, shown: Shown, audience: Audience, dropped: set[int]) -> Memory | None:
    """None for a follow-up, nickname or example that code does not let through. That is worth no second call."""
    sources = [_look_up(shown.messages, label, "message") for label in change.sources]
    replaced = [shown.memories[label] for label in change.replaces]
    if shown.needs_sources and not (sources or replaced):
        raise Invalid(tr("Every entry needs `sources`, or `replaces`."))
    times = [message.time for message in sources] or [memory.happened_at for memory in replaced]
    happened_at = max(times, default=timezone.now())
    if isinstance(change, NewFollowUp | NewNickname | NewStyleExample):
        memory = _checked(change, shown, sources)
    else:
        memory = _build(change, shown, audience, happened_at.astimezone(shown.zone))
    if memory is None:
        return None
    memory.persona_id, memory.channel, memory.happened_at = shown.persona_id, shown.channel, happened_at
    memory.origins = _borrowed_origins(memory, sources, shown)
    source_ids = [message.pk for message in sources]
    if isinstance(memory, Fact) and isinstance(change, NewFact):
        _note_hearsay(memory, sources, replaced)
        return _keep_fact(memory, audience, source_ids, replaced, dropped, one_of_many=change.one_of_many)
    store.keep(memory, sources=source_ids, drawn_from=replaced)
    return memory


def _borrowed_origins(memory: Memory, sources: list[Message], shown: Shown) -> list[int]:
    """Channels that share an audience today may not tomorrow. A word that no source explains shows what it drew on."""
    unexplained = telling_terms(" ".join([memory.wording(), *getattr(memory, "occasions", ())])).difference(
        *(telling_terms(f"{each.sender_name} {each.wording}") for each in sources)
    )
    lenders = (held for held in shown.memories.values() if unexplained & telling_terms(held.text))
    return [origin for held in lenders for origin in held.origins]


def _checked(change: Change, shown: Shown, sources: list[Message]) -> Memory | None:
    if isinstance(change, NewFollowUp):
        someone = _person_meant(change.person or "", shown)
        wish = change.model_copy(update={"note": _without_labels(change.note, shown)})
        return follow_ups.as_timer(wish, shown.channel, someone.person_id if someone else None, shown.zone)
    if shown.channel is None:
        return None
    if isinstance(change, NewNickname):
        return Nickname(name=change.name) if nicknames.is_fit(change.name, shown.channel, sources) else None
    lines = (each.text for each in sources if each.sender and not each.act and 0 < len(each.text) <= LONGEST_EXAMPLE)
    return next((StyleExample(text=text) for text in lines), None)


def _note_hearsay(fact: Fact, sources: list[Message], replaced: list[Memory]) -> None:
    """What others say of a person stays marked as theirs. Nobody else chooses what that person is called."""
    tellers = [each for each in sources if each.sender]
    if fact.person_id and all(each.sender and each.sender.person_id != fact.person_id for each in tellers):
        earlier = Fact.objects.filter(pk__in=[each.pk for each in replaced]).values_list("told_by", flat=True)
        fact.told_by = tellers[0].sender_name if tellers else next(filter(None, earlier), "")
    if fact.told_by and fact.aspect == Fact.Aspect.NAME:
        fact.aspect = ""


def _build(change: Change, shown: Shown, audience: Audience, when: datetime) -> Memory:
    texts = {key: it for key, it in change if isinstance(it, str) and key not in ("person", "subject")}
    change = change.model_copy(update={key: _without_labels(text, shown) for key, text in texts.items()})
    fields: dict[str, Any] = change.model_dump(exclude={"sources", "replaces", "one_of_many"})
    match change:
        case NewEpisode():
            return Episode(date=f"{when:%Y-%m-%d}", **fields)
        case NewFact():
            subject, value = _person_meant(change.subject, shown), shown.people.get(change.value)
            fields |= {"subject": subject.name, "person_id": subject.person_id} if subject else {}
            fields |= {"value": value.name} if value else {}
            return Fact(**fields | {"true_from": change.true_from or min(when.date(), change.true_until or date.max)})
        case NewRelationship():
            return _relationship(change, _someone(change.person, shown), audience, when)
        case NewTie():
            one, other = (_someone(label, shown) for label in change.people)
            names = [one.name, other.name]
            return Tie(person_id=one.person_id, other_id=other.person_id, names=names, description=change.description)
        case NewHabit() if change.person:
            someone = _someone(change.person, shown)
            return Habit(person_id=someone.person_id, text=f"{someone.name}: {change.text}")
        case NewHabit():
            return Habit(text=change.text)
        case NewSlang():
            return Slang(**fields)
        case NewDiaryEntry():
            return DiaryEntry(**fields)
        case NewInterest():
            return Interest(text=change.text)
    return DeepMemory(**fields)


def _without_labels(text: str, shown: Shown) -> str:
    """Small models write "P1 Ann", and the label means nothing once the pass is over."""
    for label, someone in shown.people.items():
        text = text.replace(f"{label} {someone.name}", someone.name)
    return text


def _person_meant(subject: str, shown: Shown) -> Someone | None:
    """By label, with or without the name after it, or by a name that only one of the people shown has."""
    label, _, name = subject.partition(" ")
    if (labelled := shown.people.get(label)) and name.strip('"') in ("", labelled.name):
        return labelled
    namesakes = [each for each in shown.people.values() if each.name.casefold() == subject.casefold()]
    return shown.people.get(subject) or (namesakes[0] if len(namesakes) == 1 else None)


def _someone(written: str, shown: Shown) -> Someone:
    return _person_meant(written, shown) or _look_up(shown.people, written, "person")


def _relationship(change: NewRelationship, someone: Someone, audience: Audience, when: datetime) -> Relationship:
    so_far = ask_standings(audience, [someone.person_id]).get().get(someone.person_id)
    return Relationship(
        person_id=someone.person_id,
        name=someone.name,
        feeling=change.feeling,
        closeness=change.closeness if change.closeness is not None else so_far.closeness if so_far else 0,
        notes=[change.note] if change.note else [],
        history=[{"date": f"{when:%Y-%m-%d}", "event": change.event}] if change.event else [],
    )


def _keep_fact(
    fact: Fact, audience: Audience, sources: list[int], replaced: list[Memory], dropped: set[int], *, one_of_many: bool
) -> Fact:
    """Only within one audience: that an open fact was superseded in private would itself give something away."""
    own = Fact.objects.filter(persona=fact.persona_id, relation__iexact=fact.relation).exclude(pk__in=dropped)
    own = own.filter(channel__in=audience.channel_ids) if fact.channel_id else own.filter(channel=None)
    own = own.filter(person=fact.person_id) if fact.person_id else own.filter(person=None, subject__iexact=fact.subject)
    current = list(own.filter(superseded_by=None, true_until=None))
    same = [each for each in current if each.value.casefold() == fact.value.casefold()]
    rivals = [] if one_of_many or (same and not fact.true_until) else [each for each in current if each not in same]
    rivals = [each for each in rivals if each.told_by or not fact.told_by]  # hearsay does not overrule the person
    if same:  # told again, or told that it has ended: one fact, with all its sources
        fact.true_from = min(filter(None, [fact.true_from, *(each.true_from for each in same)]))
        fact.aspect, fact.occasions = fact.aspect or same[0].aspect, fact.occasions or same[0].occasions
        fact.told_by = fact.told_by if all(each.told_by for each in same) else ""
        dropped.update(each.pk for each in same)
    # Told out of order, it takes its place in the history instead of ending what is true now.
    later = list(own.filter(true_from__gt=fact.true_from).order_by("true_from")) if rivals else []
    has_ended = fact.true_until is not None
    if later and not has_ended:
        fact.superseded_by, fact.true_until = later[0], later[0].true_from
    store.keep(fact, sources=sources, drawn_from=[*replaced, *same])
    ended = Q(superseded_by__in=[each.pk for each in [*replaced, *same]])
    ended |= Q(pk__in=[each.pk for each in rivals if each not in later and not has_ended])
    Fact.objects.filter(ended).update(superseded_by=fact, true_until=fact.true_from)
    return fact
