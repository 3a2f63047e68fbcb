"""What consolidating a channel's imported history would cost, before anyone asks for it."""

import math
from dataclasses import dataclass

from django.db.models import Count, Func, IntegerField, Sum
from django.db.models.functions import Least, Length

from athena.core.language import speaking
from athena.core.text import estimate_tokens
from athena.llm import routing
from athena.llm.models import Task
from athena.llm.types import Usage
from channels_app.models import Channel
from memory.consolidation.passes import LONGEST_LINE, render
from memory.consolidation.review import MOST_MESSAGES, MOST_TALK_TOKENS, PAGE_TOKENS, unread_history

TOKENS_A_LINE, ANSWER_TOKENS = 14, 800  # a line's number, time and speaker; a usual answer


@dataclass(frozen=True)
class Estimate:
    messages: int
    calls: int
    tokens: int
    cost: float  # 0 where the endpoint has no prices


def estimate(channel: Channel) -> Estimate:
    """If no answer needs mending, and she turns no page."""
    size, octets = Length("text"), Func("text", function="octet_length", output_field=IntegerField())
    wide = (octets - size) / 2  # characters of three bytes, which are a token each
    found = unread_history(channel).aggregate(
        count=Count("pk"), talk=Sum(Least(wide + (size - wide) * 2 / 7, LONGEST_LINE), default=0)
    )
    profile, talk = (
        routing.expected_profile(Task.CONSOLIDATION, channel.persona_id),
        found["talk"] + TOKENS_A_LINE * found["count"],
    )
    with speaking(channel.persona.language):
        system = estimate_tokens(render("consolidation.system", her=channel.persona, kind=channel.kind))
    room = max(profile.prompt_tokens - system, 400)
    calls = math.ceil(max(found["count"] / MOST_MESSAGES, talk / min(room // 2, MOST_TALK_TOKENS)))
    used = Usage(
        talk + calls * (system + min(room // 4, PAGE_TOKENS)), calls * min(ANSWER_TOKENS, profile.output_tokens)
    )
    return Estimate(found["count"], calls, used.prompt_tokens + used.completion_tokens, profile.cost_of(used))
