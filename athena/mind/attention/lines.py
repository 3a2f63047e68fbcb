"""A chat as attention reads it: plain values, the same for a live channel and a replayed log."""

import re
from dataclasses import dataclass
from functools import lru_cache

from athena.core.text import CJK
from memory.search.terms import folded, terms_of

LONGEST_TEXT = 1000

_NICK = re.compile(rf"(?:[^\W{CJK}]|[-\[\]\\`^{{|}}])+")
# Only the characters that cues hold.
_SIMPLIFIED = str.maketrans(
    "嗎麼麽妳們對沒謝誰這樣還後為試應該議確實幾個幹氣額嘍囉倆兩別請幫給說講來點繃樂絕傢臥覺會號媽爺師總闆長",
    "吗么么你们对没谢谁这样还后为试应该议确实几个干气额喽啰俩两别请帮给说讲来点绷乐绝家卧觉会号妈爷师总板长",
)
# Chat drops the question mark, so a Chinese question is known by its words.
_ASKS_IN_CHINESE = (
    r"[吗呢么没不嘛](\s|\W*$)|吗|([^\W\d_a-z])[不没]\2|(?<!没)(什么|啥)(?![都也])|怎么|怎样|咋|哪(?!怕)|谁(?![都也])"
    r"|(?<![好这那十])几[点个号岁天次年时]|多[少久大长远高重]|干嘛"
)
CUES = {
    "asks": rf"[?？]|{_ASKS_IN_CHINESE}",
    "you": r"\b(you|your|u|ur)\b|[你您]",
    "me": r"\b(i|my|me|im)\b|我",
    "agrees": r"^\W*(yes|yeah|yep|yup|ok|okay|k|right|sure|true|indeed|exactly|cool|great|nice)\b"
    r"|^\W*(嗯|对|是的|好|行|可以|确实)",
    "denies": r"^\W*(no|nope|nah|not|but|well|actually)\b|^\W*(不|没|但是|可是|其实)",
    "reacts": r"^\W*(ah+|oh+|hm+|heh+|haha+|lol|wow|huh|um+|uh+)\b|^\W*(哦|啊|哈哈|额|呃|草|笑死)",
    "thanks": r"\b(thanks|thank|thx|ty|cheers)\b|谢",
    "welcomes": r"\b(np|welcome|no problem|yw)\b|不客气|没事",
    "to_everyone": r"\b(anyone|anybody|someone|somebody|everyone|guys|folks|people|hi all)\b"
    r"|大家|有人|有没有人|谁知道|各位",
    "greets": r"^\W*(hi|hello|hey|morning|yo)\b|^\W*(你好|早|嗨)",
    "refers_back": r"\b(that|it|those|there|then)\b|那|这样",
    "goes_on": r"^\W*(and|or|so|also|because|then)\b|^\W*(还有|而且|然后|所以)",
    "asks_what": r"^\W*(what|which|how|why|where)\b|什么|怎么|哪|为啥",
    "advises": r"\b(try|should|use|need to|check)\b|试试|应该|建议",
    "command": r"^\s*[!/]",
    "link": r"https?://",
}
_CUES = [re.compile(pattern) for pattern in CUES.values()]
_FACES = re.compile(r"\[[^\[\]\s]{1,8}\]")
_FILLER = re.compile(
    r"(?:[哈嘿呵嘻噗嗤草艹乐6]|啊(?=[哈啊])|(?<=啊)啊|23{2,}+|h{2,}+|w{2,}+|笑死我?了?|笑[哭疯麻]了?|[蚌绷]不住了?|蚌埠住了"
    r"|好家伙|好耶|绝了|[卧我][槽去靠]|牛[逼啊批]|xswl|nb|yyds|emm++|lo++l|lmf?ao|rofl|a?(?:ha|he){2,}+h?|xd)*+"
)
_NO_WORD = re.compile(r"[^\w?]|_")  # a lone question mark asks something
_CHINESE = re.compile("[\u4e00-\u9fff]")


@dataclass(frozen=True)
class Reading:
    text: str  # folded
    tokens: frozenset[str]
    first_token: str
    terms: frozenset[str]
    cues: tuple[bool, ...]
    simplified: str  # the text as cues are looked for in it
    is_chinese: bool
    is_filler: bool  # laughter, a lone face, or nothing at all


@dataclass(frozen=True)
class Line:
    speaker: str  # a key; two speakers can share a name
    seconds: float
    text: str
    quotes: str | None = None  # the speaker whom it quotes, as the platform tells it
    answers: str | None = None  # for her own lines: whom she was answering
    mentions: tuple[str, ...] = ()  # the names of other members whom the platform says it @s


@lru_cache(maxsize=20_000)
def _read(text: str) -> Reading:
    text = folded(text)
    tokens = _NICK.findall(text)
    terms = frozenset(term for term in terms_of(text) if len(term) > 1)
    simplified = text.translate(_SIMPLIFIED)
    return Reading(
        text,
        frozenset(tokens),
        tokens[0] if tokens else "",
        terms,
        tuple(bool(cue.search(simplified)) for cue in _CUES),
        simplified,
        bool(_CHINESE.search(text)),
        bool(_FILLER.fullmatch(_NO_WORD.sub("", _FACES.sub("", simplified)))),
    )


def read(text: str) -> Reading:
    return _read(text[:LONGEST_TEXT])


@lru_cache(maxsize=4096)
def is_one_token(name: str) -> bool:
    return bool(_NICK.fullmatch(name))
