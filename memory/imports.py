"""One import of history as a whole: storing it, correcting who said what, and taking it back."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet

from athena.core.phrases import phrase
from channels_app import chats, strays
from channels_app.history import Past, correct_speakers
from channels_app.keys import Key, parse_key
from channels_app.models import Message
from memory.forgetting import service as forgetting
from memory.forgetting.derived import follow
from memory.forgetting.plan import ErasurePlan
from memory.history import BATCH, add_history
from memory.locks import wait_for_other_work
from memory.models import Cursor, Memory
from memory.search import index
from personas.errors import NotFound
from personas.models import Persona


@dataclass(frozen=True)
class PastChat:
    key: Key
    kind: str
    past: Sequence[Past]


@dataclass
class PastImport:
    target: str  # its id. One from before imports had ids goes by its channel
    time: datetime
    channels: list[str]
    messages: int


def bring_in(
    persona: Persona,
    parts: Sequence[PastChat],
    import_id: UUID,
    *,
    corrects: bool,
    on_progress: Callable[[int], object],
) -> dict[str, int]:
    """With `corrects`, a message that she has already is given to the speaker whom it names now."""
    counts, done = Counter(added=0, skipped=0), 0

    def report(in_part: int) -> None:
        on_progress(done + in_part)

    for part in parts:
        corrected = _correct(persona, part) if corrects else 0
        added = add_history(persona, part.key, part.kind, part.past, report, import_id)
        counts.update(added=added, skipped=len(part.past) - added - corrected)
        counts.update({"corrected": corrected} if corrected else {})
        done += len(part.past)
    return dict(counts)


def _correct(persona: Persona, part: PastChat) -> int:
    """Memories that were made of a message go with the correction, since they credit it to the wrong person."""
    if not ((channel := chats.find_channel(persona, part.key)) and channel.messages.filter(position=None).exists()):
        return 0
    count = 0
    for start in range(0, len(part.past), BATCH):
        with transaction.atomic():
            wait_for_other_work(persona.pk)
            channel = chats.lock_channel(persona, part.key, part.kind)
            before = correct_speakers(channel, part.past[start : start + BATCH])
            for message in before:
                index.rewrite(message)
            if before:
                _forget_memories_of(persona, before)
                first = min(message.pk for message in before)
                read_past_it = Cursor.objects.filter(channel=channel, history_consolidated__gte=first)
                read_past_it.update(history_consolidated=first - 1)
                strays.remove({(channel.pk, sender.pk) for sender in before.values() if sender})
        count += len(before)
    return count


def _forget_memories_of(persona: Persona, messages: Collection[Message]) -> None:
    if cited := set(Memory.objects.filter(sources__in=list(messages)).values_list("pk", flat=True)):
        forgetting.carry_out(persona.pk, lambda: ErasurePlan(persona.pk, asked_memories=cited))


def listed(persona: Persona) -> list[PastImport]:
    """Newest first."""
    rows = _imported(persona).values_list("import_id", "channel__platform", "channel__external_id")
    found = dict[str, PastImport]()
    counted = rows.annotate(at=Min("received_at"), count=Count("pk"), first=Min("pk")).order_by("first")
    for import_id, platform, chat, time, count, _ in counted:
        channel = str(Key(platform, chat))
        entry = found.setdefault(target := str(import_id or channel), PastImport(target, time, [], 0))
        entry.channels.append(channel)
        entry.messages += count
    return list(found.values())[::-1]


def check_target(persona: Persona, target: str) -> None:
    if not _messages_of(persona, target).exists():
        raise NotFound(phrase("{!r} has no imported messages under {!r}.", persona.slug, target[:100]))


def preview_undo(persona: Persona, target: str) -> dict[str, Any]:
    check_target(persona, target)
    return forgetting.describe(follow(_erasure(persona, target)))


@transaction.atomic
def undo(persona: Persona, target: str) -> dict[str, Any]:
    """`target` is an import's id, or a channel for all that was imported into it. It leaves no tombstones."""
    speakers = set[tuple[int, int]]()

    def start() -> ErasurePlan:
        speakers.update(_messages_of(persona, target).exclude(sender=None).values_list("channel", "sender").distinct())
        return _erasure(persona, target)

    return forgetting.carry_out(persona.pk, start) | {"people": strays.remove(speakers)}


def _erasure(persona: Persona, target: str) -> ErasurePlan:
    messages = _messages_of(persona, target)
    others = Message.objects.filter(~Q(pk__in=messages), channel=OuterRef("pk"))
    emptied = persona.channels.filter(~Exists(others), pk__in=messages.values("channel"), last_position=0)
    return ErasurePlan(
        persona.pk,
        asked_messages=set(messages.values_list("pk", flat=True)),
        channels=set(emptied.values_list("pk", flat=True)),
        may_return=True,
    )


def _imported(persona: Persona) -> QuerySet[Message]:
    return Message.objects.filter(channel__persona=persona, position=None)


def _messages_of(persona: Persona, target: str) -> QuerySet[Message]:
    with suppress(ValueError):
        return _imported(persona).filter(import_id=UUID(target))
    key = parse_key(target, field="target")
    return _imported(persona).filter(channel__platform=key.platform, channel__external_id=key.id)
