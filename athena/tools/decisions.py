"""`persona_decide` and `persona_introspect`: her choices about herself, and her view of them."""

from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from pydantic import Field, field_validator

from athena.core.language import dated, tr
from athena.mind.context import intentions
from athena.mind.hooks import hook
from athena.mind.life import days, moods, naps, plans, sleep, stop_requests, times
from athena.mind.life.plan_text import LONGEST_SLEEP
from athena.mind.registry import DECIDE, Arguments, Result, Scene, Tool
from athena.mind.traces.provenance import Seen
from athena.mind.turn import own_time
from athena.safety.rules import Level
from athena.safety.verdicts import Call
from athena.tools.speech import WithFeeling
from channels_app.models import Channel, Role
from memory import growth
from memory.audience import same_audience
from memory.consolidation import capacity, service
from memory.models import Doing, Interest, SoulProposal, Timer
from personas import presence
from personas.errors import Conflict, Invalid

LONGEST_DEFERRAL = timedelta(days=1)
_NEAR_MISSES = dict.fromkeys(["silent", "stay_silent", "skip", "ignore", "none"], "silence") | {"remind": "schedule"}
_ACTIONS = (
    "schedule: a reminder with note, and at or in_minutes. activity: be busy with note until at. "
    "reach_out: write privately to person, about note. goal: keep note. drop: end the plan id. "
    "leave_alone: if told to stop writing. sleep: until at. consolidate, defer: think back now, or later. "
    "revise_soul: propose replacing old in your soul with new, because note."
)


class Choice(WithFeeling):
    action: Literal[
        "silence",
        "schedule",
        "activity",
        "reach_out",
        "goal",
        "drop",
        "leave_alone",
        "sleep",
        "consolidate",
        "defer",
        "revise_soul",
    ] = Field("silence", description=_ACTIONS)
    note: str | None = Field(None, max_length=1000)
    at: str | None = Field(
        None, max_length=40, description="As 23:50, tomorrow 07:00, Friday 18:00 or 2026-03-01 08:00."
    )
    in_minutes: float | None = Field(None, ge=0, le=5_000_000)  # some models fill unused fields with 0
    repeat: str | None = Field(
        None, max_length=100, description="Only if asked: daily, weekdays, weekly, monthly, yearly or cron."
    )
    person: str | None = Field(None, max_length=400)
    id: int | None = Field(None, ge=0, le=2**62)
    old: str | None = Field(None, max_length=2000)
    new: str | None = Field(None, max_length=2000)

    @field_validator("action", mode="before")
    @classmethod
    def _accept_near_misses(cls, action: Any) -> Any:
        return _NEAR_MISSES.get(action.lower(), action.lower()) if isinstance(action, str) else action

    def time(self, scene: Scene) -> datetime:
        """`at` goes by the clock that she was shown, so one that passed while a slow model wrote it is due now."""
        now = scene.now()
        start = min(scene.turn.started_at.astimezone(now.tzinfo), now) if self.at else now
        return times.read_time(start, at=self.at, in_minutes=self.in_minutes)

    def required_note(self) -> str:
        if not (self.note or "").strip():
            raise Invalid(tr("`{}` needs one.", self.action), field="note")
        return (self.note or "").strip()


def _schedule(scene: Scene, decision: Choice) -> dict[str, Any]:
    if decision.repeat:
        first = decision.time(scene) if decision.at or decision.in_minutes else None
        cron = times.as_cron(decision.repeat, first)
        due_at = times.next_time(cron, first - timedelta(minutes=1) if first else scene.now())
    else:
        cron, due_at = "", decision.time(scene)
    return plans.set_timer(scene, Timer.Purpose.REMINDER, decision.required_note(), due_at, repeat=cron)


def _sleep(scene: Scene, decision: Choice) -> dict[str, Any]:
    until = decision.time(scene)
    if until - scene.now() > LONGEST_SLEEP:
        raise Invalid(tr("You cannot sleep for more than {} hours at a time.", LONGEST_SLEEP // timedelta(hours=1)))
    if scene.speaks_for_all_chats:
        sleep.begin(scene.persona.pk, until)
        service.ask_for_diaries(scene.persona.pk, scene.now() - days.LEFT_ALONE_AFTER)
        own_time.do(scene, tr("asleep"), scene.now(), until, Doing.State.ASLEEP)
        return {"asleep_until": dated(until, "%H:%M")}
    naps.begin(_its_own_chat(scene), until)
    return {"asleep_in_this_chat_until": dated(until, "%H:%M")}


def _activity(scene: Scene, decision: Choice) -> dict[str, Any]:
    """It changes her day only if that is for this turn to change."""
    note, until = decision.required_note(), decision.time(scene)
    if scene.speaks_for_all_chats:
        own_time.do(scene, note, scene.now(), until, Doing.State.BUSY)
    return plans.set_timer(scene, Timer.Purpose.ACTIVITY, note, until)


def _its_own_chat(scene: Scene) -> Channel:
    if scene.channel is None:
        raise Conflict(tr("This came from one chat, so it cannot change the others."))
    return scene.channel


def _leave_alone(scene: Scene, decision: Choice) -> dict[str, Any]:
    if len(askers := scene.askers()) != 1:
        raise Invalid(tr("It is not clear who is asking. The person must ask you themselves, alone."))
    stop_requests.leave_alone(askers[0].pk)
    return {}


def _consolidate(scene: Scene, decision: Choice) -> dict[str, Any]:
    is_her_own_idea = scene.channel is None and scene.speaks_for_all_chats
    channels = list(scene.persona.channels.all()) if is_her_own_idea else [_its_own_chat(scene)]
    later = min(decision.time(scene), scene.now() + LONGEST_DEFERRAL) if decision.action == "defer" else None
    service.ask_for(channels, not_before=later)
    return {}


def _revise_soul(scene: Scene, decision: Choice) -> dict[str, Any]:
    proposal = SoulProposal(old=decision.old or "", new=decision.new or "", reason=decision.required_note())
    # Otherwise any stranger could talk her into a new soul.
    growth.propose(proposal, **plans.as_hers(scene, proposal), may_apply=scene.turn.role != Role.GUEST)
    is_waiting = proposal.state == SoulProposal.State.WAITING
    return {"state": tr("it waits for your operator") if is_waiting else tr("applied")}


_HANDLERS: dict[str, Callable[[Scene, Choice], dict[str, Any]]] = {
    "silence": lambda scene, decision: {},
    "schedule": _schedule,
    "activity": _activity,
    "reach_out": lambda scene, it: plans.reach_out(
        scene, it.person or "", it.required_note(), it.time(scene) if it.at or it.in_minutes else scene.now()
    ),
    "goal": lambda scene, it: plans.keep_goal(scene, it.required_note()),
    "drop": lambda scene, it: plans.drop(scene, it.id),
    "leave_alone": _leave_alone,
    "sleep": _sleep,
    "consolidate": _consolidate,
    "defer": _consolidate,
    "revise_soul": _revise_soul,
}


def decide(scene: Scene, decision: Choice) -> Result:
    data = _HANDLERS[decision.action](scene, decision)
    moods.feel(scene, valence=decision.valence, arousal=decision.arousal)
    return Result(data, ends_turn=decision.action == "silence", is_as_expected=decision.action != "revise_soul")


def _refine(scene: Scene, decision: Choice, call: Call) -> Call:
    """Whoever may always speak may always keep quiet."""
    return replace(call, is_speech_here=decision.action == "silence")


def introspect(scene: Scene, arguments: Arguments) -> Result:
    audience, seen, state = scene.audience(), Seen(), presence.presence_of(scene.persona.pk)
    intended = intentions.ask_plans(audience, scene.now().tzinfo or UTC).get()
    interests = list(audience.narrow(Interest.objects.order_by("-pk"))[:30])
    for memory in [*(memory for memory, _ in intended), *interests]:
        seen.add(memory)
    peers = same_audience(scene.channel).channel_ids if scene.channel else []
    data = {
        "mood": tr(moods.in_words(scene.persona)),
        "traits": asdict(scene.persona.traits),
        "asleep": state.is_asleep,
        "may_make_contact_unasked": not state.is_muted,
        "plans": [{key: value for key, value in asdict(plan).items() if value} for _, plan in intended],
        "interests": [interest.text[:100] for interest in interests],
        "stores": {
            each.name: tr("{} of {}", each.used, each.capacity)
            for each in capacity.stores(scene.persona.pk, peers, scene.options)
        },
    }
    return Result(data, seen=seen)


@hook
def tools() -> list[Tool]:
    return [
        Tool(
            DECIDE,
            "Set a reminder, stay silent, or plan.",
            Choice,
            decide,
            level=Level.SAFE,
            is_transactional=True,
            refine=_refine,
        ),
        Tool(
            "persona_introspect",
            "Read your mood, plans and interests.",
            Arguments,
            introspect,
            level=Level.SAFE,
            categories=frozenset({"memory_read"}),
            is_read_only=True,
        ),
    ]
