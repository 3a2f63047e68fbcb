"""Writing a turn's steps, and reading a turn back whole."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.utils import timezone

from athena.core import logs
from athena.core.statements import insert, run, update
from athena.core.text import estimate_tokens
from athena.llm.models import ModelCall
from athena.llm.types import Reply
from athena.mind.models import PromptPart, PromptText, Step, Stimulus, ToolCall, Turn
from athena.mind.prompt.builder import Part, Prompt
from channels_app import events
from channels_app.models import Delivery

HISTORY_LINES_IN_A_PIECE = 10
_KEEP = "SELECT digest FROM mind_prompttext WHERE digest = ANY($1::text[]) FOR KEY SHARE"


@dataclass(frozen=True)
class StoredSection:
    message: str
    section: str
    text: str
    tokens: int  # estimated


def record_request(turn: Turn, call: ModelCall, prompt: Prompt) -> Step:
    step = Step(turn=turn, call=call)
    insert([step])
    pieces = [
        (part, text, hashlib.sha256(text.encode()).hexdigest()) for part in prompt.traced() for text in _cut(part)
    ]
    texts = {digest: text for _, text, digest in pieces}
    # In one order for everyone, so that two turns storing the same new texts cannot deadlock.
    new = sorted(texts.keys() - {digest for (digest,) in run(_KEEP, list(texts))})
    insert([PromptText(digest=digest, text=texts[digest]) for digest in new], unless_there=True)
    insert(
        [
            PromptPart(step_id=step.pk, message=part.message, section=part.section, content_id=digest)
            for part, _, digest in pieces
        ]
    )
    return step


def record_reply(step: Step, reply: Reply) -> None:
    update(step, text=reply.text, reasoning=reply.reasoning, finish_reason=reply.finish_reason)


def close(turn: Turn, state: str, error: str = "") -> None:
    update(turn, state=state, error=error, finished_at=timezone.now())
    events.record(events.Kind.TURN, turn.persona_id, turn.pk)
    transaction.on_commit(
        lambda: logs.turn_finished(
            turn.pk, persona_id=turn.persona_id, channel_id=turn.channel_id, state=state, started_at=turn.started_at
        )
    )


def note_cut_off(turn: Turn) -> None:
    turn.tool_calls.filter(state=ToolCall.State.RUNNING).update(state=ToolCall.State.UNKNOWN)
    open_calls = ModelCall.objects.filter(pk__in=turn.steps.values("call"), state=ModelCall.State.RUNNING)
    open_calls.update(state=ModelCall.State.FAILED, error="Its worker stopped.")


@transaction.atomic
def delete(turns: QuerySet[Turn]) -> None:
    """What their calls cost stays."""
    digests = list(PromptPart.objects.filter(step__turn__in=turns).values_list("content", flat=True).distinct())
    turns.delete()
    PromptText.objects.filter(pk__in=digests, parts=None).delete()


def whole(turns: QuerySet[Turn]) -> QuerySet[Turn]:
    """Everything that a trace shows, in a fixed number of queries."""
    return turns.select_related("persona", "channel", "requester").prefetch_related(
        Prefetch("stimuli", Stimulus.objects.select_related("message__attention", "memory")),
        Prefetch("steps", Step.objects.select_related("call")),
        "steps__parts__content",
        Prefetch("tool_calls", ToolCall.objects.select_related("confirmation")),
        Prefetch("tool_calls__deliveries", Delivery.objects.select_related("message").order_by("message_id")),
    )


def sections_of(step: Step) -> list[StoredSection]:
    sections = []
    for (message, section), parts in groupby(step.parts.all(), lambda part: (part.message, part.section)):
        text = "".join(part.content.text for part in parts)
        sections.append(StoredSection(message, section, text, estimate_tokens(text)))
    return sections


def _cut(part: Part) -> Iterator[str]:
    """History grows at its end, so its earlier pieces repeat from turn to turn."""
    if part.section != "history":
        yield part.text
        return
    lines = part.text.splitlines(keepends=True)
    for start in range(0, len(lines), HISTORY_LINES_IN_A_PIECE):
        yield "".join(lines[start : start + HISTORY_LINES_IN_A_PIECE])
