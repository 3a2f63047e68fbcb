"""A worker on a task: its own prompt, model and budget, her safety layer, and none of her persona."""

import time
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from typing import Any

from django.db.models import F, Sum

from athena.core import logs
from athena.core.database import release_connection
from athena.core.language import dated, speaking, tr
from athena.core.leases import Lease, LeaseLost
from athena.core.templates import environment
from athena.core.text import clip, estimate_tokens, quoted
from athena.llm import completion, routing
from athena.llm.models import ModelCall, Task
from athena.llm.types import Exchange, Profile, Reply, Request, ToolRequest
from athena.mind import plugins, toolbox
from athena.mind.context import plugin_sections
from athena.mind.context.persona_files import character_of
from athena.mind.models import Step, Turn
from athena.mind.prompt.builder import Part, Prompt, fit_tools
from athena.mind.prompt.transcript import fit_exchanges
from athena.mind.registry import Scene
from athena.mind.traces import provenance, trace_store
from athena.mind.turn.actions import MAX_CALLS_IN_A_REPLY
from athena.mind.turn.tool_calls import ToolRunner
from athena.safety import policy
from athena.safety.models import Confirmation
from athena.tools import jobs
from athena.tools.delegation import archive
from athena.tools.models import DelegatedTask
from channels_app.chat_options import options_in
from channels_app.models import Role
from memory.locks import hold_off_forgetting
from personas.config import options_for
from personas.errors import AthenaError
from personas.presence import presence_of

POLL_SECONDS = 1


def run(task_id: int) -> None:
    def work(task: DelegatedTask, held: Lease) -> dict[str, Any]:
        worker = Worker(task, held)
        until_the_end.enter_context(logs.during_turn(worker.scene.turn.pk))
        with speaking(task.persona.language):
            return worker.run()

    with ExitStack() as until_the_end:  # its failure is logged after `work` has returned
        jobs.run(DelegatedTask, task_id, work)


class Worker(completion.Observer):
    prompt: Prompt
    step: Step

    def __init__(self, task: DelegatedTask, held: Lease) -> None:
        self.task, self.held, self.options = task, held, options_in(task.persona_id, task.brief.channel)
        self.deadline = time.monotonic() + 60 * self.options.task_minutes
        self.exchanges: list[Exchange] = []
        self.calls_left, self.is_last = self.options.task_model_calls, False
        with self._fence():
            turn = Turn.objects.create(
                persona=task.persona,
                channel=task.brief.channel,
                role=self._role(),
                is_prompted=False,
                is_delegated=True,
            )
            held.row().update(turn=turn)
            (seen := provenance.Seen()).add(task.brief, used=True)
            provenance.note(turn, seen)
        self.scene = Scene(task.persona, task.brief.channel, turn, self.options, only_tools=task.tools)
        self.actor = ToolRunner(self.scene, held)

    def run(self) -> dict[str, Any]:
        plugins.call("turn_starting", self.scene)
        self.tools = [tool.definition(self.scene) for tool in toolbox.offered(self.scene, policy.in_force().rules)]
        added = plugin_sections.for_the_system_message(self.scene, character_of(self.task.persona))
        names = [tool["function"]["name"] for tool in self.tools]
        self.skills = [each.text for each in added if each.name == "skills" and each.for_tool in names]
        profiles = routing.profiles_for(Task.DELEGATION, self.task.persona_id)
        channel = str(self.scene.channel.key) if self.scene.channel else ""
        job = completion.ModelJob(self.task.persona_id, Task.DELEGATION, profiles, self._compose, channel, self)
        while True:
            if presence_of(self.task.persona_id).is_disabled:
                raise AthenaError(tr("She was switched off."))
            reply = completion.complete(job)
            self.calls_left -= 1
            with self._fence():
                archive.grow(self.task, len((reply.text + reply.reasoning).encode()), self.options)
                trace_store.record_reply(self.step, reply)
            if not reply.tool_requests:
                return self._report(reply)
            if self.is_last:
                raise AthenaError(tr("It ran out of calls, tokens or time before it had a report. Its files are kept."))
            del reply.tool_requests[MAX_CALLS_IN_A_REPLY:]
            self.exchanges.append(Exchange(reply, [self._attempt(request) for request in reply.tool_requests]))

    def recording(self) -> AbstractContextManager[None]:
        return self._fence()

    def started(self, call: ModelCall, profile: Profile) -> None:
        self.step = trace_store.record_request(self.scene.turn, self.prompt)

    def _compose(self, profile: Profile) -> Request:
        """The last call that the budget allows is told to report."""
        tools = fit_tools(self.tools, profile)
        names = [tool["function"]["name"] for tool in tools]
        system = environment("tools").get_template("worker.jinja").render(skills=self.skills, tools=names)
        room = profile.prompt_tokens - estimate_tokens(system + quoted(tools))
        brief = tr("It is {}.\n\n# The task\n{}", dated(self.scene.now()), clip(self.task.brief.text, room // 2))
        exchanges = fit_exchanges(self.exchanges, room - estimate_tokens(brief) - 50)
        size = Request(system, brief, exchanges, tools).estimate_tokens()
        left = self.options.task_token_budget - self._spent()
        if size > left:
            raise AthenaError(
                tr("Its budget of {:,} tokens is spent. Its files are kept.", self.options.task_token_budget)
            )
        self.is_last = self.calls_left <= 1 or left < 3 * size or time.monotonic() > self.deadline
        brief += f"\n\n{tr('You have no time left for tools. Write your report now.')}" * self.is_last
        self.prompt = Prompt([Part("system", "worker", system), Part("user", "task", brief)], tools, exchanges, [])
        return self.prompt.request()

    def _spent(self) -> int:
        calls = ModelCall.objects.filter(pk__in=self.scene.turn.steps.values("call"))
        return int(calls.aggregate(all=Sum(F("prompt_tokens") + F("completion_tokens"), default=0))["all"])

    def _attempt(self, request: ToolRequest) -> str:
        self.scene.turn.role = self._role()
        # Afresh, since a task can outlast the switching off of a tool.
        self.actor.scene = replace(self.scene, options=options_for(self.task.persona_id))
        result = self.actor.attempt(self.step, request.name, request.arguments).result
        if confirmation := self.actor.held:
            self.actor.held = None
            refusal = {"success": False, "internal_message": tr("The operator did not approve it. Go on without.")}
            is_approved = self._is_approved(confirmation)
            result = self.actor.run_confirmed(confirmation).result if is_approved else quoted(refusal)
        with self._fence():
            archive.grow(self.task, len((request.arguments + result).encode()), self.options)
        return result

    def _is_approved(self, confirmation: Confirmation) -> bool:
        row = Confirmation.objects.filter(pk=confirmation.pk)
        while row.filter(state=Confirmation.State.WAITING).exists() and time.monotonic() < self.deadline:
            if not self.held.row().exists():
                raise LeaseLost
            release_connection()
            time.sleep(POLL_SECONDS)
        confirmation.decided_by = row.values_list("decided_by", flat=True).first() or ""
        return row.filter(state=Confirmation.State.CONFIRMED).exists() and self._role() != Role.GUEST

    def _role(self) -> str:
        """Never more than the asker has now."""
        if self.task.asker is None:
            return self.task.role
        now = DelegatedTask.objects.filter(pk=self.task.pk).values_list("asker__role", flat=True).first() or Role.GUEST
        return min(self.task.role, now, key=lambda role: Role(role).rank)

    def _report(self, reply: Reply) -> dict[str, Any]:
        if not reply.text:
            raise AthenaError(tr("The model gave no report."))
        return {"report": reply.text}

    def _fence(self) -> AbstractContextManager[None]:
        return self.held.fence(first_of_all=lambda: hold_off_forgetting(self.task.persona_id))
