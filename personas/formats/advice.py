"""Where a soul departs from the rules for writing one. It is advice: none of it stops a save."""

import re
from dataclasses import dataclass
from enum import StrEnum, auto

from athena.core.text import CJK

# The aim is 350 to 500 words. Only a soul well outside that is remarked on.
FEWEST_WORDS, MOST_WORDS = 200, 650
_CHARACTERS_A_WORD = 1.2
_LINES_NAMED = 3

SECTIONS = {
    "who": r"who i am|who am i|about me|identity|我是谁|关于我|我是什么",
    "beliefs": r"believ|belief|value|truth|principle|相信|信念|价值|在乎|原则",
    "others": r"\b(me|i) and\b|\band (me|i)\b|\byou\b|people|others|relationship|boundar|我和|和我|对面|别人|关系|相处",
    "speech": r"talk|speak|speech|voice|vibe|说话|语气|表达|口吻",
    "dislikes": r"n['’]t like|not like|dislike|hate|n['’]t stand|peeve|不喜欢|讨厌|受不了",
}
_SAFETY = re.compile(
    r"system prompt|jailbreak|prompt injection|content polic|\bnsfw\b|as an ai\b|language model|\bguidelines\b"
    r"|\b(never|not|n['’]t|refuse\w*)\b.{0,50}\b(harmful|illegal|unethical|explicit content|malware|api keys?"
    r"|passwords?|credentials|dangerous (commands?|operations?))\b|rm -rf"
    r"|提示词|越狱|安全(规则|准则|策略)|内容政策|语言模型|(禁止|不得|严禁|拒绝|不会|不能|绝不).{0,20}(违法|有害|色情|政治敏感|密码|密钥|危险(命令|操作))",
    re.I,
)
_FIRST_PERSON = re.compile(r"\b(I|[Mm]y|[Mm]e)\b|我")


class Rule(StrEnum):
    MISSING_SECTION = auto()
    THIRD_PERSON = auto()
    TOO_SHORT = auto()
    TOO_LONG = auto()
    SAFETY_RULE = auto()


@dataclass(frozen=True)
class Advice:
    rule: Rule
    line: int | None = None
    section: str = ""


def count_words(text: str) -> int:
    return len(re.findall(rf"[^\W{CJK}]+(?:['’]\w+)?", text)) + round(
        len(re.findall(f"[{CJK}]", text)) / _CHARACTERS_A_WORD
    )


def advise(soul: str, names: list[str]) -> list[Advice]:
    lines = list(enumerate(soul.split("\n"), 1))
    headings = " ; ".join(line for _, line in lines if line.lstrip().startswith("#"))
    prose = [(number, line) for number, line in lines if not line.lstrip().startswith("#")]
    described = _described_from_outside(names)
    outside = [number for number, line in prose if described.search(line) and not _FIRST_PERSON.search(line)]
    if not outside and not _FIRST_PERSON.search(soul):
        outside = [number for number, line in prose if line.strip()][:1]

    found = [Advice(Rule.THIRD_PERSON, number) for number in outside[:_LINES_NAMED]]
    found += [Advice(Rule.SAFETY_RULE, number) for number, line in lines if _SAFETY.search(line)][:_LINES_NAMED]
    found += [
        Advice(Rule.MISSING_SECTION, section=name)
        for name, sign in SECTIONS.items()
        if not re.search(sign, headings, re.I)
    ]
    words = count_words(soul)
    return found + [Advice(Rule.TOO_SHORT)] * (words < FEWEST_WORDS) + [Advice(Rule.TOO_LONG)] * (words > MOST_WORDS)


def _described_from_outside(names: list[str]) -> re.Pattern[str]:
    """A line that opens with her as its subject, or that casts the model in a part."""
    her = "|".join(map(re.escape, [*names, "{{char}}"]))
    return re.compile(
        rf"^[\s>*_-]*(({her})(\s+[a-z]|['’]s |\s*[{CJK}])|(She|He|Her|His) |[她他](?!们)|You are |你是|你将|你要扮演)"
    )
