"""Is her name used as her name? Chinese has no spaces, so the same characters can be part of something else.

chinese_words.txt.gz holds the words of three to seven characters with a count of four or more in the dictionary of
jieba 0.42.1 (fxsjy/jieba, by Sun Junyi, MIT licence, which is in chinese_words.LICENSE).
"""

import gzip
import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path

from athena.core.text import CJK
from athena.mind.attention.lines import Line, read
from memory.nicknames import is_common, looks_like_a_name

# What can continue a name: letters and digits, but not Chinese.
_WORD_CHARACTER = rf"[^\W{CJK}]"
_IS_CJK = re.compile(f"[{CJK}]")
_TITLE = re.compile(r"《[^《》]*》")
_SPEECH = re.compile(
    r"$|[^\w'’-]|-(chan|san)\b|在\b"
    r"|在[吗嗎不么麼嘛干幹哪线線]|[你妳您我帮幫快来來请請出早晚说說讲講给給能可有是啊呀呢吗嗎酱醬姐哥老]"
)
_FAN = re.compile(r"[的の]?.{0,3}?(粉丝|粉絲|后援会|後援會|单推|單推|激推|应援|應援|迷[妹弟])")
_WATCHED = re.compile(r"([看读讀玩追][过過了完]|[在想爱愛][看读讀玩追])$")
_USED_UP = re.compile(r"([吃喝买買种種煮泡][过過了点點]?|[杯碗斤袋台部场場阵陣]|(?<![一等])下[着著了过過起]?)$")
_OF = re.compile(r"[的之与與和]\w")
# Four characters with no grammar among them, as in 的奇妙冒险, are a title and not something of hers.
_GRAMMAR = "是在有不没沒好很真太也都就还還吗嗎呢吧啊呀了什怎哪多几幾叫你我这這那"
_OF_A_TITLE = re.compile(rf"[的之](?:(?![{_GRAMMAR}])[{CJK}]){{4}}")
_ENDS_A_CALL = re.compile(r"([小阿问問叫找让讓和跟给給谢謝]|[^\w]|^)$")
_GIVES_A_NICKNAME = re.compile(
    r"(?:以[后後]|就|可以|能|不如)叫[你妳]做?(?![起来來去过過吃上下一别別])[“\"「]?(\w{2,5}?)[”\"」]?"
    r"(?:好了|好不好|好[吗嗎]|怎[么麼][样樣]|行不行?|可以[吗嗎]|[了吧吗嗎啦咯]|\W|$)"
)


@lru_cache(maxsize=4096)
def _pattern(name: str) -> re.Pattern[str]:
    before = "" if _IS_CJK.match(name[0]) else f"(?<!{_WORD_CHARACTER})"
    after = "" if _IS_CJK.match(name[-1]) else f"(?!{_WORD_CHARACTER})"
    return re.compile(before + re.escape(name) + after)


@cache
def _dictionary() -> str:
    return gzip.decompress(Path(__file__).with_name("chinese_words.txt.gz").read_bytes()).decode()


@lru_cache(maxsize=4096)
def _longer_words(name: str) -> tuple[str, ...]:
    """小米粥 for 小米."""
    if len(name) < 2 or not _IS_CJK.match(name):
        return ()
    words = f"\n{_dictionary()}\n"
    starts = (found.start() for found in re.finditer(re.escape(name), words))
    return tuple({words[words.rfind("\n", 0, at) + 1 : words.find("\n", at)] for at in starts} - {name})


def is_named(name: str, folded_text: str, others: Iterable[str]) -> bool:
    """Her name inside someone else's, as in "iris-bot" or 小鸢尾, is not her name. `name` and `others` are folded."""
    if not name or name not in folded_text:
        return False
    for other in (*others, *_longer_words(name)):
        if name in other and other != name and other in folded_text:
            folded_text = _pattern(other).sub(" ", folded_text)
    text = _TITLE.sub(" ", folded_text)
    uses = _pattern(name).finditer(text)
    return any(_is_a_name(name, text[max(use.start() - 30, 0) : use.start()], text[use.end() :][:30]) for use in uses)


def _is_a_name(name: str, before: str, after: str) -> bool:
    if _is_in_a_handle(before, after) or _FAN.match(after):
        return False
    if not _IS_CJK.match(name):
        return not _OF_A_TITLE.match(after)
    if _WATCHED.search(before) and _OF.match(after):
        return False
    if len(name) == 1:
        return bool(_ENDS_A_CALL.search(before) and _SPEECH.match(after))
    # A longer name is seldom anything but a name.
    return len(name) > 2 or not (_USED_UP.search(before) or _OF_A_TITLE.match(after))


def _is_in_a_handle(before: str, after: str) -> bool:
    """Platforms write "@nickname " with a space after it. People who type an @ themselves may go straight on."""
    if before.endswith("@"):
        return not _SPEECH.match(after) and bool(re.match(r"[的の家之'’-]|\w+\s", after))
    return bool(re.search(rf"@[{CJK}\w]+$", before) and re.match(r"\w*(\s|$)", after))


def nicknames(before: Sequence[Line]) -> dict[str, list[str]]:
    """What someone has said that they will call a speaker: one whom they quote, or who spoke just before."""
    found: dict[str, list[str]] = {}
    for number, line in enumerate(before):
        if "叫" in line.text and not line.mentions and (given := _GIVES_A_NICKNAME.search(read(line.text).text)):
            earlier = (each for each in reversed(before[:number]) if not read(each.text).is_filler)
            last = next((each.speaker for each in earlier if each.speaker != line.speaker), None)
            if whom := line.quotes or line.answers or last:
                found.setdefault(whom, []).append(given[1])
    return {whom: still_names(names, before) for whom, names in found.items()}


def still_names(given: Iterable[str], before: Sequence[Line]) -> list[str]:
    """Of nicknames, those that would not wake her for everything."""
    lines = [read(line.text).text for line in before]
    return [name for name in given if looks_like_a_name(name) and not is_common(name, lines)]
