"""What people would call her, when her name on a card has a title, a tag or ornaments in it."""

import re
import unicodedata
from collections.abc import Sequence

from athena.core.text import CJK

_QUOTED = re.compile(r"[\"“「『]([^\"”」』]+)[\"”」』]")
_ASIDE = re.compile(r"[(（\[【<〈《][^)）\]】>〉》]*[)）\]】>〉》]|(?<![a-z])v(?:er)?\.? ?\d[\d.]*|\d+\.[\d.]+", re.I)
_BETWEEN_PARTS = re.compile(
    rf"[^\w\s.'’-]|\s-+\s?|-+(?=[\s{CJK}])|(?<=[{CJK}])[\s.-]+|\s+(?=[{CJK}])| (?:the|of|from) "
)
_TITLES = re.compile(
    r"^(?:(?:dr|mr|mrs|ms|st|prof|miss|lady|lord|sir|dame|madame?|captain|doctor|professor|princess|prince|queen|king"
    r"|sister|father|nurse|officer|agent|detective|general|commander|aunt|uncle)\.? )+",
    re.I,
)
_ROLES = (
    "老师|学姐|学长|学妹|同学|医生|博士|教授|队长|船长|店长|会长|堂主|大?小姐|先生|大人|殿下|公主|女王|女仆|管家|助手|助理"
    "|姐姐|妹妹|哥哥|女友|男友|室友|同桌|猫娘|魔女|少女|总裁|师尊|师姐|青梅竹马"
)
_AFTER_A_ROLE = re.compile(rf".*(?:{_ROLES})(\w{{2,}})")
_BEFORE_A_ROLE = re.compile(rf"(\w{{2,3}}?)(?:{_ROLES})")
_DESCRIPTION = re.compile(rf"(?i:the|an?|your|my|our) .*|.*的.*|.*(?:{_ROLES}|版)")
_IS_CJK = re.compile(f"[{CJK}]")


def answers_to(name: str, nickname: str, aliases: Sequence[str]) -> list[str]:
    return list(
        filter(None, dict.fromkeys([name, *plain_names(unicodedata.normalize("NFC", name)), nickname, *aliases]))
    )


def plain_names(name: str) -> list[str]:
    """ "Mira Holt" and "Mira" for "Captain Mira Holt (OC)"; 胡桃 for 【原神】胡桃."""
    bare = _ASIDE.sub(" ", name).strip() or name
    nicknames = [] if _IS_CJK.search(bare) else _QUOTED.findall(bare)
    parts = _BETWEEN_PARTS.split(_QUOTED.sub(" ", bare) if nicknames else bare)
    parts = [plain for part in parts if (plain := " ".join(part.split()).strip("._'’-"))]
    candidates = (found[1] if (found := _AFTER_A_ROLE.fullmatch(part)) else part for part in parts)
    plain = next((each for each in candidates if not _DESCRIPTION.fullmatch(each)), "")
    if not plain and len(parts) == 1 and "的" not in parts[0] and (found := _BEFORE_A_ROLE.fullmatch(parts[0])):
        plain = found[1]
    plain = _TITLES.sub("", plain)
    first, *rest = plain.split() or [""]
    names = [plain, first if rest and len(first) >= 3 else "", *nicknames]
    # One letter, or two Latin ones, would wake her far too often.
    return [each for each in names if len(each) >= (2 if _IS_CJK.search(each) else 3)]
