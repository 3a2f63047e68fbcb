"""Getting an answer from a model: counted, retried within bounds, adapted to the provider, and with a fallback."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from personas.database import release_connection
from personas.llm import lessons, usage
from personas.llm.failures import CallFailed
from personas.llm.markup import tidy
from personas.llm.models import ModelCall
from personas.llm.stream import Assembly
from personas.llm.types import ModelError, Profile, Reply, Request, Usage
from personas.llm.wire import request_body

RETRY_DELAYS = (0.5, 2.0)
LONGEST_RETRY_AFTER = 60
MAX_LESSONS = 10


class Observer:
    """Hears of each request, retries included."""

    def started(self, call: ModelCall, profile: Profile) -> None:
        """The request was counted and is about to be made."""

    def progressed(self, so_far: Reply, profile: Profile) -> None:
        """More of the raw reply has come."""


@dataclass(frozen=True)
class Job:
    persona_id: int | None
    task: str
    profiles: list[Profile]
    # Called for each request, because a fallback or a refusal can change the window and the tools.
    compose: Callable[[Profile], Request]
    channel: str = ""
    observer: Observer = Observer()  # noqa: RUF009  (it has no state)
    # Someone is waiting for it, so it is worth one request even with a key that was refused last time.
    is_awaited: bool = False
    is_retried: bool = True


def complete(job: Job) -> Reply:
    failures: list[ModelError] = []
    for profile in job.profiles:
        if not job.is_awaited and usage.is_key_refused(profile):
            failures.append(
                ModelError(f"The model endpoint {profile.name!r} refused its API key, so it was not called.")
            )
            continue
        try:
            return _complete_with(job, profile)
        except CallFailed as failure:
            failures.append(failure)
    raise failures[0] if len(failures) == 1 else ModelError(" ".join(map(str, failures)))


def _complete_with(job: Job, configured: Profile) -> Reply:
    learned = lessons.recall(configured)
    delays, lessons_left = list(RETRY_DELAYS if job.is_retried else ()), MAX_LESSONS
    while True:
        profile = lessons.apply(configured, learned)
        request = job.compose(profile)
        try:
            reply = _attempt(job, profile, request)
        except CallFailed as failure:
            if lessons_left and (lesson := failure.lesson(profile, request)):
                learned |= lesson
                lessons_left -= 1
            elif failure.may_pass and delays and (failure.retry_after or 0) <= LONGEST_RETRY_AFTER:
                release_connection()
                time.sleep(max(delays.pop(0), failure.retry_after or 0))
            else:
                raise
        else:
            if lessons_left < MAX_LESSONS:
                lessons.remember(configured, learned)
            return reply


def _attempt(job: Job, profile: Profile, request: Request) -> Reply:
    from personas.llm import client

    prompt_tokens = request.estimate_tokens()
    call = usage.reserve(
        persona_id=job.persona_id, task=job.task, channel=job.channel, profile=profile, prompt_tokens=prompt_tokens
    )
    try:
        job.observer.started(call, profile)
    except Exception:
        call.delete()  # it is never made, so it must not count against the budget
        raise
    release_connection()
    assembly, started = Assembly(), time.monotonic()
    first_token: float | None = None

    def progressed(so_far: Reply) -> None:
        nonlocal first_token
        first_token = first_token or time.monotonic() - started
        job.observer.progressed(so_far, profile)

    def settle(failure: CallFailed | None) -> None:
        estimate = Usage(prompt_tokens, assembly.reply.estimate_tokens(), estimated=True)
        used = assembly.reply.usage or estimate
        usage.settle(call, profile, used, failure, seconds=time.monotonic() - started, first_token=first_token)

    try:
        client.chat(profile, request_body(request, profile, call.completion_tokens), assembly, progressed)
    except CallFailed as failure:
        settle(failure)
        raise
    settle(None)
    return tidy(assembly.reply)
