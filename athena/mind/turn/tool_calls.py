"""Running the tool calls of one turn: checked, judged, recorded before they are attempted."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from typing import Any

from django.db import Error, transaction
from pydantic import ValidationError

from athena.core import sql
from athena.core.database import release_connection
from athena.core.json_errors import causes_of
from athena.core.language import speaking, tr
from athena.core.leases import Lease, LeaseLost
from athena.core.phrases import phrase
from athena.core.rows import insert, last_id
from athena.core.text import parse_json, quoted, storable
from athena.llm.written_calls import UNREADABLE_CALL
from athena.mind import registry, toolbox
from athena.mind.consent import questions
from athena.mind.models import Step, ToolCall
from athena.mind.registry import Arguments, Result, Scene, Tool
from athena.mind.traces import provenance
from athena.safety import confirmations, policy
from athena.safety.models import Confirmation
from athena.safety.verdicts import Call, Code, Verdict, judge
from personas.errors import AthenaError, Invalid, OutcomeUnknown

State = ToolCall.State
logger = logging.getLogger(__name__)

# For the model alone. They say what happened and never which rule did it.
_REFUSALS = {
    Code.FORBIDDEN: "It was not done, and it cannot be done. Say so in your own way; do not try a way around it.",
    Code.UNAUTHORIZED: "It was not done: this is not something you can do for this person. Say so in your own way.",
    Code.NEED_CONFIRMATION: "It was not done yet. In your own way, tell the person exactly what you would do and ask "
    "for a plain yes. Ask now, even if you just did: only a question from here on counts. If they give a yes "
    "it is done for you; do not call it again.",
}
_OPERATOR_DECIDES = "It was not done yet: it waits for your operator's approval. Do not call it again."
_MAY_HAVE_HAPPENED = "It may have had its effect, so do not simply call it again."
_ONE_AT_A_TIME = "It was not done: another action is already waiting for a yes. Ask about that one first."

_LINK_DELIVERIES = f"""
INSERT INTO mind_toolcall_deliveries (toolcall_id, delivery_id)
SELECT coalesce(%(call)s, {last_id(ToolCall)}), unnest(%(deliveries)s::uuid[]) ON CONFLICT DO NOTHING
"""


@dataclass(frozen=True)
class Outcome:
    result: str  # JSON, for the model
    ends_turn: bool = False
    pictures: Sequence[bytes] = ()
    is_done: bool = False
    is_as_expected: bool = False


class ToolRunner:
    def __init__(self, scene: Scene, lease: Lease) -> None:
        self.scene = scene
        self.lease = lease
        self.held: Confirmation | None = None
        self.held_in: Step | None = None

    def attempt(self, step: Step, name: str, written: str) -> Outcome:
        record = ToolCall(turn=self.scene.turn, step=step, name=name, arguments=written)
        if self.held and step != self.held_in:  # only now has she been told that it waits
            self.scene.questions()[:] = [self.held]
        tool = toolbox.find(name, self.scene)
        try:
            raw, arguments = _read_arguments(tool, name, written)
        except Invalid as error:
            verdict = self._judge(tool.as_call() if tool else Call(name))
            if verdict.code is Code.FORBIDDEN and name != registry.SEND_MESSAGE:
                return self._refuse(record, verdict, _REFUSALS[verdict.code])
            return self._store(
                record, State.INVALID, _failure("INVALID_CALL", name, f"{error} {tr('Nothing was run.')}")
            )
        assert tool is not None
        verdict = self._judge(tool.refine(self.scene, arguments, tool.as_call(raw)))
        if verdict.code is Code.NEED_CONFIRMATION:
            return self._hold(record, verdict, raw, lambda: tool.describe(self.scene, arguments))
        if verdict.code is not Code.ALLOWED:
            return self._refuse(record, verdict, _REFUSALS[verdict.code])
        record.verdict, record.verdict_reason = verdict.code, verdict.reason
        return self._run(record, tool, arguments)

    def withhold(self, step: Step, name: str, written: str) -> Outcome:
        """For words that were written beside a decision which then failed. They may well claim it."""
        record = ToolCall(turn=self.scene.turn, step=step, name=name, arguments=written)
        cause = tr("It was not sent, because the call beside it did not go through. Say what fits now.")
        return self._store(record, State.FAILED, _failure("FAILED", name, cause))

    def run_confirmed(self, confirmation: Confirmation) -> Outcome:
        """The stored call, exactly. It is judged again, as the rules or the person's role may have changed."""
        name, written = confirmation.tool, quoted(confirmation.arguments)
        with self.lease.fence():
            provenance.inherit(self.scene.turn, confirmation)
        if ran := confirmation.tool_calls.filter(step=None, has_effect=True).first():
            return Outcome(ran.result)  # in a turn that failed before she could say how it went
        record = ToolCall(turn=self.scene.turn, name=name, arguments=written, confirmation=confirmation)
        tool = toolbox.find(name, self.scene)
        try:
            raw, arguments = _read_arguments(tool, name, written)
        except Invalid as error:
            return self._store(record, State.INVALID, _failure("INVALID_CALL", name, str(error)))
        assert tool is not None
        role = confirmation.requester.role if confirmation.requester else None
        verdict = judge(policy.in_force().rules, tool.refine(self.scene, arguments, tool.as_call(raw)), role=role)
        if verdict.code in (Code.FORBIDDEN, Code.UNAUTHORIZED):
            return self._refuse(record, verdict, _REFUSALS[verdict.code])
        record.verdict, record.verdict_reason = Code.ALLOWED, phrase("confirmed by {}", confirmation.decided_by)
        return self._run(record, tool, arguments)

    def _judge(self, call: Call) -> Verdict:
        return judge(policy.in_force().rules, call, role=self.scene.turn.role or None)

    def _hold(
        self, record: ToolCall, verdict: Verdict, arguments: dict[str, Any], describe: Callable[[], str]
    ) -> Outcome:
        # A second call must not take the first one's place: the yes would go to a question about another call.
        if self.held:
            return self._refuse(record, verdict, _ONE_AT_A_TIME)
        channel, line = self.scene.channel, ""
        requester = self.scene.turn.requester if channel and not self.scene.turn.is_delegated else None
        if channel and requester:
            with speaking(questions.language_of(channel, requester)):
                line = questions.line_for(describe() or tr("run {} with {}", record.name, questions.shown(arguments)))
        if len(line) > questions.LONGEST:
            requester, line = None, ""
        with self.lease.fence():
            self.held = record.confirmation = confirmations.hold(
                persona_id=self.scene.persona.pk,
                channel=channel,
                requester=requester,
                tool=record.name,
                arguments=arguments,
                line=line,
                seconds=self.scene.options.confirmation_seconds,
            )
            self.held_in = record.step
            self.scene.said().clear()  # her question must go out, even in the words that she has just used
            return self._refuse(record, verdict, _REFUSALS[verdict.code] if requester else _OPERATOR_DECIDES)

    def _refuse(self, record: ToolCall, verdict: Verdict, message: str) -> Outcome:
        record.verdict, record.verdict_reason = verdict.code, verdict.reason
        return self._store(record, State.REFUSED, _failure(verdict.code, record.name, tr(message)))

    def _run(self, record: ToolCall, tool: Tool, arguments: Any) -> Outcome:
        record.state, record.has_effect = State.RUNNING, not tool.is_read_only
        is_one_step = tool.is_transactional and not (tool.prepare and tool.needs_preparing(arguments))
        if is_one_step and not record.confirmation:
            return self._complete(record, tool, arguments)
        with self.lease.fence():
            if record.confirmation and not confirmations.use(record.confirmation):
                return self._store(
                    record, State.INVALID, _failure("INVALID_CALL", tool.name, tr("It has already run."))
                )
            if is_one_step:
                return self._complete(record, tool, arguments)
            record.save()
        release_connection()
        if not tool.prepare:
            return self._complete(record, tool, arguments)
        try:
            prepared = tool.prepare(self.scene, arguments)
        except AthenaError as error:
            return self._fail(record, tool, error)
        return self._complete(record, tool, prepared)

    def _fail(self, record: ToolCall, tool: Tool, error: Exception) -> Outcome:
        if isinstance(error, OutcomeUnknown):
            return self._store(
                record, State.UNKNOWN, _failure("UNKNOWN", tool.name, f"{error} {tr(_MAY_HAVE_HAPPENED)}")
            )
        record.has_effect = record.has_effect and not tool.is_transactional
        return self._store(record, State.FAILED, _failure("FAILED", tool.name, _explain(tool, error)))

    def _complete(self, record: ToolCall, tool: Tool, arguments: Arguments) -> Outcome:
        """A transactional tool's effect commits along with its record. If it fails, it leaves nothing behind."""
        started, undoable = time.monotonic(), transaction.atomic if self.lease.is_fenced else self.lease.fence
        try:
            with undoable() if tool.is_transactional else nullcontext():
                result = tool.run(self.scene, arguments)
                record.seconds = time.monotonic() - started
                return self._succeed(record, result)
        except (LeaseLost, Error):
            raise
        except Exception as error:
            record.seconds = time.monotonic() - started
            return self._fail(record, tool, error)

    def _succeed(self, record: ToolCall, result: Result) -> Outcome:
        with self.lease.fence():
            provenance.note(self.scene.turn, result.seen)
            outcome = self._store(record, State.DONE, {"success": True, **result.data}, ends_turn=result.ends_turn)
            if result.deliveries:
                sql.execute(_LINK_DELIVERIES, call=record.pk, deliveries=[each.pk for each in result.deliveries])
        return replace(outcome, pictures=result.pictures, is_done=True, is_as_expected=result.is_as_expected)

    def _store(self, record: ToolCall, state: str, result: dict[str, Any], *, ends_turn: bool = False) -> Outcome:
        record.state, record.result = state, storable(quoted(result))
        with self.lease.fence():
            record.save() if record.pk else insert([record])
        return Outcome(record.result, ends_turn)


def verdict_on(scene: Scene, *, tool: str, arguments: Any, role: str) -> Verdict:
    """What the rules would say to a call. Arguments that the tool would refuse are judged as they are."""
    known = toolbox.find(tool, scene)
    call = known.as_call(arguments) if known else Call(tool, arguments)
    with suppress(ValidationError):
        call = known.refine(scene, known.arguments.model_validate(arguments), call) if known else call
    return judge(policy.in_force().rules, call, role=role or None)


def _read_arguments(tool: Tool | None, name: str, written: str) -> tuple[dict[str, Any], Arguments]:
    if tool is None:
        is_unreadable = name == UNREADABLE_CALL
        raise Invalid(tr("The call could not be read.") if is_unreadable else tr("There is no tool {} here.", name))
    raw = parse_json(written.strip() or "{}")
    if not isinstance(raw, dict):
        raise Invalid(tr("The arguments must be a JSON object."))
    try:
        return raw, tool.arguments.model_validate(raw)
    except ValidationError as error:
        raise Invalid(" ".join(causes_of(error))) from None
    except Exception as error:  # a plugin's own validator
        raise Invalid(_explain(tool, error)) from None


def _failure(code: str, tool: str, message: str) -> dict[str, Any]:
    return {"success": False, "error_code": code, "tool_name": tool, "internal_message": message}


def _explain(tool: Tool, error: Exception) -> str:
    if isinstance(error, AthenaError):
        return str(error)
    logger.error("The tool %s failed", tool.name, exc_info=error)
    return tr("The tool broke. It may or may not have had its effect.")
