"""A turn's calls to the model, each stored as a step of its trace."""

import time
from contextlib import AbstractContextManager

from athena.core import sql
from athena.core.leases import Lease
from athena.llm import completion
from athena.llm.models import ModelCall, Task
from athena.llm.types import Profile, Reply, Request
from athena.mind.models import Step
from athena.mind.prompt.builder import Prompt
from athena.mind.registry import SEND_MESSAGE, Scene
from athena.mind.traces import provenance, trace_store
from athena.mind.turn.drafts import Drafts, sent_so_far
from athena.mind.turn.turn_context import TurnContext

SECOND_THOUGHTS = 2  # or in a lively chat she would never get a word in
SLOW_SECONDS = 1
MESSAGES_THAT_MOVE_THE_TALK = 2

_ARRIVALS = """
SELECT person_id, (SELECT wake FROM mind_attention WHERE message_id = message.id) FROM (
    SELECT * FROM channels_app_message WHERE channel_id = %(channel)s AND position > %(seen)s AND act = ''
    ORDER BY position LIMIT 1000
) message, LATERAL (SELECT person_id FROM channels_app_identity WHERE id = sender_id AND NOT is_bot OFFSET 0) sender
"""


class ModelCaller(completion.Observer):
    context: TurnContext
    prompt: Prompt
    step: Step

    def __init__(self, scene: Scene, lease: Lease, profiles: list[Profile], drafts: Drafts) -> None:
        self.scene, self.lease, self.profiles, self.drafts = scene, lease, profiles, drafts
        self.second_thoughts_left = SECOND_THOUGHTS

    def call(self, context: TurnContext, *, is_last: bool) -> Reply:
        def compose(profile: Profile) -> Request:
            self.prompt = context.render(profile, is_last=is_last)
            return self.prompt.request()

        scene, self.context, self.began = self.scene, context, time.monotonic()
        channel, is_awaited = str(scene.channel.key) if scene.channel else "", scene.turn.is_prompted
        job = completion.ModelJob(scene.persona.pk, Task.REPLY, self.profiles, compose, channel, self, is_awaited)
        return completion.complete(job)

    def overtaken(self, reply: Reply) -> str:
        """Her words, if the talk has moved on while she thought and she should look again before she sends them."""
        if not self.second_thoughts_left or any(request.name != SEND_MESSAGE for request in reply.tool_requests):
            return ""  # words beside another tool tell of something that she is doing in the same breath
        # A new call to her from the same person would cost a model call anyway. Other talk counts if she was slow.
        arrivals = self.arrivals.get()
        theirs = [wakes for person, wakes in arrivals if person == self.scene.turn.requester_id]
        has_moved_on = bool(theirs) or len(arrivals) >= MESSAGES_THAT_MOVE_THE_TALK
        if not (any(theirs) or (has_moved_on and time.monotonic() - self.began >= SLOW_SECONDS)):
            return ""
        self.second_thoughts_left -= 1
        return sent_so_far(reply) if reply.tool_requests else reply.text

    def recording(self) -> AbstractContextManager[None]:
        return self.lease.fence()

    def started(self, call: ModelCall, profile: Profile) -> None:
        provenance.note(self.scene.turn, self.context.seen)
        self.step = trace_store.record_request(self.scene.turn, self.prompt)
        self.drafts.start_typing()

    def progressed(self, so_far: Reply, profile: Profile) -> None:
        self.drafts.update(so_far, profile)

    def answered(self, reply: Reply) -> None:
        trace_store.record_reply(self.step, reply)
        self.arrivals = sql.query(_ARRIVALS, list, channel=self.scene.turn.channel_id, seen=self.scene.turn.position)
