"""Writing a turn's steps, and reading a turn back whole."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.utils import timezone

from athena.core import logs, sql
from athena.core.phrases import phrase
from athena.core.rows import as_json, last_id, update
from athena.core.text import estimate_tokens
from athena.llm.models import ModelCall
from athena.llm.types import Reply
from athena.mind.models import PromptPart, PromptText, Step, Stimulus, ToolCall, Turn
from athena.mind.prompt.builder import Part, Prompt
from channels_app import events
from channels_app.models import Delivery

HISTORY_LINES_IN_A_PIECE = 10
# The lock keeps retention from deleting a text that this step is about to use.
_KEEP_TEXTS = "SELECT FROM mind_prompttext WHERE digest = ANY(%(digests)s) FOR KEY SHARE"
_ADD_STEP = f"""
WITH step AS (
    INSERT INTO mind_step (turn_id, call_id, reasoning, text, finish_reason)
    VALUES (%(turn)s, {last_id(ModelCall)}, '', '', '') RETURNING id
), texts AS (
    INSERT INTO mind_prompttext (digest, text) SELECT * FROM json_each_text(%(texts)s) ON CONFLICT DO NOTHING
), parts AS (
    INSERT INTO mind_promptpart (step_id, message, section, content_id)
    SELECT step.id, part->>0, part->>1, part->>2 FROM step, json_array_elements(%(parts)s) part
) SELECT id FROM step
"""


@dataclass(frozen=True)
class StoredSection:
    message: str
    section: str
    text: str
    tokens: int  # estimated


def record_request(turn: Turn, prompt: Prompt) -> Step:
    """In the transaction that has just counted its call. The step has its id once that is sent."""
    step, texts, parts = Step(turn=turn), {}, []
    for part in prompt.traced():
        for text in _cut(part):
            texts[digest := hashlib.sha256(text.encode()).hexdigest()] = text
            parts.append((part.message, part.section, digest))
    sql.execute(_KEEP_TEXTS, digests=list(texts))
    # In one order for everyone, so that two turns storing the same new texts cannot deadlock.
    given = {"turn": turn.pk, "texts": as_json(dict(sorted(texts.items()))), "parts": as_json(parts)}
    sql.execute(_ADD_STEP, lambda rows: setattr(step, "pk", rows[0][0]), **given)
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
    open_calls.update(state=ModelCall.State.FAILED, error=phrase("Its worker stopped."))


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
