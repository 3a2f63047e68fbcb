"""The names that a chat has given her, and the checks that keep one from waking her for everything."""

import re
from collections.abc import Sequence

from athena.core.table_cache import cached
from athena.core.text import CJK
from channels_app.models import Channel, Message
from memory.models import Nickname
from memory.search.terms import folded, subject_terms

MOST = 5  # in one chat
COMMON = 0.15  # a word in more than this share of a chat's lines is not a name
_LINES_READ, _TOO_FEW_TO_TELL = 300, 5
_SHAPE = re.compile(rf"[{CJK}][\w]{{1,7}}|[^\W_][\w .'-]{{1,18}}[^\W_]|[a-z][{CJK}]")
# What people call one another, or say all day.
_EVERYDAY = """
bro bruh dude mate guys man sis babe dear buddy friend folks people all admin mod boss sir yeah wtf omg lmao
大家 各位 兄弟 姐妹 朋友 老师 老板 大佬 群主 管理 群友 宝宝 宝贝 同学 哥们 家人
卧槽 确实 笑死 一个 东西 感觉 应该 已经 问题
"""


def in_channel(channel: Channel) -> list[str]:
    return _of_a_persona(channel.persona_id).get(channel.pk, [])


@cached(Nickname)
def _of_a_persona(persona_id: int) -> dict[int | None, list[str]]:
    found: dict[int | None, list[str]] = {}
    for channel_id, name in Nickname.objects.filter(persona=persona_id).order_by("pk").values_list("channel", "name"):
        found.setdefault(channel_id, []).append(name)
    return found


def is_common(name: str, folded_lines: Sequence[str]) -> bool:
    uses = sum(name in line for line in folded_lines)
    return uses > max(_TOO_FEW_TO_TELL, COMMON * len(folded_lines))


def looks_like_a_name(name: str) -> bool:
    """`name` is folded."""
    return bool(_SHAPE.fullmatch(name) and subject_terms(name)) and name not in _EVERYDAY.split()


def is_fit(written: str, channel: Channel, sources: Sequence[Message]) -> bool:
    """A person has used it, it looks like a name, it is nobody else's, and it was not a common word here before."""
    name = folded(written)
    used_in = [each for each in sources if each.sender and not each.sender.is_bot and name in folded(each.text)]
    if not (used_in and looks_like_a_name(name)) or len(in_channel(channel)) >= MOST:
        return False
    taken = [*channel.persona.names, *in_channel(channel), *channel.memberships.values_list("name", flat=True)]
    earlier = channel.messages.filter(sender__isnull=False, time__lt=min(each.time for each in used_in))
    lines = earlier.order_by("-time").values_list("text", flat=True)[:_LINES_READ]
    return name not in map(folded, taken) and sum(name in folded(line) for line in lines) <= _TOO_FEW_TO_TELL
