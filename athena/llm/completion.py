"""Getting an answer from a model: counted, retried within bounds, adapted to the provider, and with a fallback."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial

from athena.core import sql
from athena.core.database import release_connection
from athena.core.phrases import edited, phrase
from athena.llm import lessons, servers, usage
from athena.llm.echoes import without_quotes
from athena.llm.failures import CallFailed
from athena.llm.markup import tidy
from athena.llm.models import Lesson, ModelCall, Task, Trial
from athena.llm.stream import Assembly
from athena.llm.types import ModelError, ModelUnavailable, Profile, Reply, Request, Usage
from athena.llm.wire import request_body

RETRY_DELAYS = (0.5, 2.0)
LONGEST_RETRY_AFTER = 60
MAX_LESSONS = 10
MORE_ROOM = 3  # times the longest answer, on top of it


class Observer:
    """Hears of each request, retries included."""

    def recording(self) -> AbstractContextManager[None]:
        """The transaction in which `started` or `answered` is called, and the call's cost is written."""
        return sql.transaction()

    def started(self, call: ModelCall, profile: Profile) -> None:
        """The request was counted and is about to be made."""

    def progressed(self, so_far: Reply, profile: Profile) -> None:
        """More of the raw reply has come."""

    def answered(self, reply: Reply) -> None:
        """The whole reply has come."""


@dataclass(frozen=True)
class ModelJob:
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


def complete(job: ModelJob) -> Reply:
    failures: list[ModelError] = []
    for profile in job.profiles:
        if not job.is_awaited and usage.is_key_refused(profile):
            failures.append(
                ModelUnavailable(
                    phrase("The model endpoint {!r} refused its API key, so it was not called.", profile.name)
                )
            )
            continue
        try:
            return _complete_with(job, profile)
        except CallFailed as failure:
            failures.append(failure)
    if len(failures) == 1:
        raise failures[0]
    kind = ModelUnavailable if any(each.is_outage for each in failures) else ModelError
    raise kind(" ".join(map(str, failures)))


def _complete_with(job: ModelJob, configured: Profile) -> Reply:
    # A connection test shows what the endpoint does today, and may be of a form that is never saved.
    is_test = job.task == Trial.TEST
    known, new = [] if is_test else lessons.recall(configured), list[Lesson]()
    delays = list(RETRY_DELAYS if job.is_retried else ())
    while True:
        profile = lessons.apply(servers.fitted(configured), [*known, *new])
        request = job.compose(profile)
        try:
            reply = _attempt(job, profile, request)
        except CallFailed as failure:
            if len(new) < MAX_LESSONS and (change := failure.lesson(profile, request)):
                words = edited(failure.cause, partial(without_quotes, request=request))
                new += lessons.drawn(configured, change, words)
            elif failure.may_pass and delays and (failure.retry_after or 0) <= LONGEST_RETRY_AFTER:
                release_connection()
                time.sleep(max(delays.pop(0), failure.retry_after or 0))
            else:
                raise
        else:
            if is_test:
                return reply
            lessons.revise(known, new, request)
            return _finished(job, profile, request, reply)


def _finished(job: ModelJob, profile: Profile, request: Request, reply: Reply) -> Reply:
    """A model can spend all that it may write on thinking. It is then asked to think less, and given more room."""
    tries = _second_tries(profile, request)
    while reply.finish_reason == "length" and (_is_document(job, request) or not (reply.text or reply.tool_requests)):
        if not tries:
            too_long = CallFailed(
                phrase("it used up the longest answer that it may give before it had finished"), profile
            )
            too_long.is_outage = False
            raise too_long
        try:
            reply = _attempt(job, tries.pop(0), request)
        except CallFailed as failure:
            # It may not know the parameter, or not write that much. The other way is still open.
            if failure.status not in (400, 422):
                raise
    return reply


def _second_tries(profile: Profile, request: Request) -> list[Profile]:
    less = profile.quirks.less_thinking
    tries = [replace(profile, extra_body=profile.extra_body | less)] if less else []
    spare = profile.context_window - request.estimate_tokens() * 10 // 9 - profile.output_tokens
    if spare > 0:
        tries.append(replace(profile, extra_output_tokens=min(spare, MORE_ROOM * profile.output_tokens)))
    return tries


def _is_document(job: ModelJob, request: Request) -> bool:
    """It is stored and not said, and half of one would pass for the whole."""
    return job.task in (Task.SUMMARY, Task.CONSOLIDATION) or request.json_schema is not None


def _attempt(job: ModelJob, profile: Profile, request: Request) -> Reply:
    from athena.llm import client

    prompt_tokens = request.estimate_tokens()
    with job.observer.recording():
        call = usage.reserve(
            persona_id=job.persona_id, task=job.task, channel=job.channel, profile=profile, prompt_tokens=prompt_tokens
        )
        job.observer.started(call, profile)
    release_connection()
    assembly, started = Assembly(profile.name), time.monotonic()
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
    reply = tidy(assembly.reply, request, is_document=_is_document(job, request))
    try:
        with job.observer.recording():
            settle(None)
            job.observer.answered(reply)
    except Exception:
        settle(None)  # the reply is not wanted, but it was paid for
        raise
    return reply
