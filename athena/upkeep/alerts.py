"""Telling her owners, once and in their private chat, what needs the operator."""

from collections.abc import Iterator
from datetime import timedelta

from django.core.cache import cache
from django.db import transaction
from django.utils import timezone

from athena.core.phrases import phrase
from athena.llm import budgets, usage
from athena.mind import notices
from athena.mind.commands import approvals
from athena.mind.consent import questions
from athena.upkeep.models import Alert
from channels_app.connections.abilities import ask_reach
from channels_app.keys import CONSOLE
from channels_app.models import Channel, Connection, Person, Role
from channels_app.platforms.description import Ability
from personas.models import Persona

LOOK_SECONDS = 10
OVER_AFTER = timedelta(minutes=30)  # a cause that comes and goes within this is told of once


def send_if_due() -> None:
    if cache.add("upkeep:alerts", True, LOOK_SECONDS):
        send()


def send() -> None:
    owners = Person.objects.filter(role=Role.OWNER).exclude(persona__presence__is_disabled=True)
    for owner in owners.select_related("persona"):
        told, causes = Alert.objects.filter(owner=owner), dict(_causes(owner.persona))
        told.filter(cause__in=causes).update(seen_at=timezone.now())
        told.filter(seen_at__lt=timezone.now() - OVER_AFTER).delete()
        if new := sorted(causes.keys() - told.values_list("cause", flat=True)):
            _tell(owner, {cause: causes[cause] for cause in new})


def _causes(persona: Persona) -> Iterator[tuple[str, str]]:
    """A name for each, and its sentence. A provider's own words stay in the console."""
    for call in usage.failing_endpoints():
        if call.key_was_refused:
            sentence = phrase(
                "The model endpoint {} refuses its API key. Give it a new one under Models.", call.endpoint
            )
            yield f"key {call.endpoint} {call.key_mark}", sentence
    for budget in budgets.budgets_for(persona.pk):
        if budget.stage:
            spent = phrase("Today's budget is spent. Until midnight she answers only her owners.")
            nearly = phrase("{:.0%} of today's budget is spent.", budget.spent / budget.limit)
            yield f"{budget} {budget.stage}", spent if budget.stage == "spent" else nearly
    for connection in persona.connections.filter(is_enabled=True, reported=Connection.State.FAILED):
        sentence = phrase("Her connection to {} is signed out or has failed. See Platforms in the console.", connection)
        yield f"connection {connection.pk}", sentence
    if approvals.waiting_chats(persona.pk).exists():
        yield "chats", phrase("A new chat waits for approval. /approve lists it.")
    for held in approvals.held_calls(persona.pk).filter(requester=None):
        yield f"call {held.pk}", phrase("A call to {} waits for approval. /approve shows it.", held.tool)


@transaction.atomic
def _tell(owner: Person, sentences: dict[str, str]) -> None:
    """In the latest of their private chats that can be reached now. With none, it waits for one."""
    theirs = Channel.objects.filter(kind=Channel.Kind.PRIVATE, memberships__identity__person=owner, is_turn_based=False)
    for channel in theirs.exclude(platform=CONSOLE).exclude(last_message_at=None).order_by("-last_message_at"):
        reach = ask_reach(channel).get()
        is_shared = channel.memberships.exclude(identity__person=owner).exists()
        if is_shared or channel.why_silent(timezone.now()) or (reach and reach.abilities[Ability.PRIVATE].reason):
            continue
        with notices.written_in(questions.language_of(channel, owner)):
            if notices.send(channel, list(sentences.values())):
                Alert.objects.bulk_create(Alert(owner=owner, cause=each, seen_at=timezone.now()) for each in sentences)
                return
