"""Each group's own fit: the operator's marks, and fitting again in the background when enough is new."""

from dataclasses import asdict

from django.db import transaction
from django.db.models import F, Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from athena.core.phrases import phrase
from athena.mind.attention.learning import Heard, examples, try_a_fit
from athena.mind.attention.listener import HER, named_line
from athena.mind.models import AttentionFit, AttentionMark
from channels_app.models import Channel, Message
from memory.search.terms import folded
from personas.errors import Invalid

NEW_MESSAGES = 300  # between two attempts
MESSAGES_READ = 5000


def can_be_marked(message: Message) -> bool:
    """What a member said in a group, and attention weighed."""
    is_speech = not (message.is_hers or message.act or message.position is None)
    return is_speech and message.channel.kind == Channel.Kind.GROUP


@transaction.atomic
def mark(message: Message, is_for_her: bool | None) -> None:
    """None takes the mark away."""
    if not can_be_marked(message):
        raise Invalid(phrase("Only what a member said in a group can be marked."))
    if is_for_her is None:
        AttentionMark.objects.filter(message=message).delete()
    else:
        AttentionMark.objects.update_or_create(message=message, defaults={"is_for_her": is_for_her})
    AttentionFit.objects.update_or_create(channel=message.channel, defaults={"is_stale": True})


def refit_if_due() -> None:
    """One group at a time, the one that has waited longest."""
    groups = Channel.objects.filter(kind=Channel.Kind.GROUP)
    due = groups.alias(new=F("last_position") - Coalesce("attention_fit__position", 0)).filter(
        Q(new__gte=NEW_MESSAGES) | Q(attention_fit__is_stale=True)
    )
    if channel := due.order_by(F("attention_fit__tried_at").asc(nulls_first=True)).first():
        refit(channel)


def refit(channel: Channel) -> None:
    # Noted first, so that a mark made meanwhile brings another attempt, and a failure does not hold up other groups.
    attempt = {"position": channel.last_position, "is_stale": False, "tried_at": timezone.now()}
    fit, _ = AttentionFit.objects.update_or_create(channel=channel, defaults=attempt)
    found = examples(_talk(channel), HER, [folded(name) for name in channel.persona.names])
    AttentionFit.objects.filter(pk=fit.pk).update(**asdict(try_a_fit(list(found), fit.weights)))


def _talk(channel: Channel) -> list[Heard]:
    recent = channel.messages.filter(position__gt=max(channel.last_position - MESSAGES_READ, 0), act="")
    rows = recent.annotate(quoted=F("reply_to__sender"), marked=F("attention_mark__is_for_her")).order_by("position")
    talk = []
    for each in rows:
        quoted = (each.reply_to_id, each.quoted, each.mentions)
        name, line = named_line(each.sender_id, each.sender_name, each.received_at, each.text, *quoted)
        talk.append(Heard(line, name, each.mentions_persona, each.marked))
    return talk
