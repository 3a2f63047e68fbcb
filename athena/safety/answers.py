"""Telling a plain yes or no from anything else, in English and Chinese. "Yes, but" and "yes?" are neither."""

import re
from collections.abc import Sequence
from typing import Literal

from athena.safety.rules import normalised

_LONGEST = 120
# Not 了: 对了 is "by the way", and 行了 is "enough".
_FILLERS = "please|pls|thanks|thank you|now|请|谢谢|麻烦了|啊|吧|呀|哒|啦|的"
_YES = (
    "yes|yeah|yep|yup|y|okay|ok|sure|confirmed|confirm|i confirm|go ahead|do it|please do|proceed|approved|approve"
    "|i'm sure|i am sure|of course|absolutely|alright|all right"
    "|我确定|我确认|我同意|没问题|没错|确定|确认|確定|確認|可以|同意|批准|执行|继续|当然|好|是|对|對|行|嗯"
)
_NO = "nope|no|nah|n|don't|do not|stop|cancel|never mind|不要|不用|不行|不可以|不|别|算了|取消|否"
_MENTION = re.compile(r"^\s*(<@!?\d+>|@\S+\s)")
_PUNCTUATION = re.compile(r"[\s,.!~:;、。]+")


def plain_answer(text: str, *, her_names: Sequence[str], mentions_her: bool = False) -> Literal["yes", "no"] | None:
    if len(text) > _LONGEST:
        return None
    said = normalised(text).replace("’", "'")
    for name in sorted(her_names, key=len, reverse=True):
        said = re.sub(rf"@?(?<![a-z]){re.escape(normalised(name))}(?![a-z])", " ", said)
    said = _PUNCTUATION.sub(" ", _MENTION.sub("", said) if mentions_her else said)
    if _is_made_of(_YES, said):
        return "yes"
    return "no" if _is_made_of(_NO, said) else None


def _is_made_of(words: str, said: str) -> bool:
    rest, found = re.subn(_whole(words), " ", said)
    return found > 0 and not re.sub(_whole(_FILLERS), "", rest).strip()


def _whole(words: str) -> str:
    return "|".join(rf"(?<![a-z']){word}(?![a-z'])" if word.isascii() else word for word in words.split("|"))
