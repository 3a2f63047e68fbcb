"""Text to keywords: stems for languages with spaces; characters and their pairs for Chinese, which has none."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from athena.core.text import CJK

MAX_TERMS = 4000

_RUNS = re.compile(rf"([{CJK}]+)|((?:(?![{CJK}])[^\W_])+)")
_CJK = re.compile(f"[{CJK}]")
_CONTRACTION = re.compile(r"\b(?:\w+n['’]t)\b|['’](?:s|m|re|ve|ll|d)\b")
_FUNCTION_WORDS = """
a about after again all also am an and any are as at be because been before being both but by can could did do does
doing each for from had has have having he her here hers herself him himself his how i if in into is it its itself just
me more most my myself no nor not of off on once only or other our ours out over own s she should so some such than that
the their theirs them then there these they this those through to too until up us very was we were what when where which
while who whom whose why will with would you your yours yourself
"""
_STOP = frozenset(_FUNCTION_WORDS.split())
# The stemmer cannot see that these are one word, and questions are asked in another tense than things are told in.
_IRREGULAR_FORMS = """
go:went,gone,goes get:got,gotten make:made take:took,taken see:saw,seen buy:bought meet:met win:won lose:lost
give:gave,given find:found eat:ate,eaten run:ran write:wrote,written tell:told say:said feel:felt think:thought
begin:began,begun teach:taught bring:brought build:built break:broke,broken come:came drive:drove,driven fly:flew,flown
draw:drew,drawn grow:grew,grown keep:kept know:knew,known leave:left pay:paid sell:sold send:sent sing:sang,sung
sleep:slept speak:spoke,spoken spend:spent swim:swam wear:wore,worn choose:chose,chosen catch:caught hear:heard
hold:held become:became ride:rode drink:drank forget:forgot,forgotten child:children,kid,kids mother:mom,mum
father:dad favorite:favourite,fav,fave photo:pic,pics,picture,pictures
"""
_BASE_FORM = {
    form: entry.partition(":")[0] for entry in _IRREGULAR_FORMS.split() for form in entry.partition(":")[2].split(",")
}
_GRAMMAR_CHARACTERS = frozenset("的了是我你您他她它们吗呢吧啊呀哦嗯哈这那有在和就都也不没很还么什怎哪谁个些把被给")
_CHAT_WORDS = """
hi hello hey thanks thank ok okay yes yeah yep lol haha please good great nice cool morning night evening bye well
really like know think tell say remember remind mention anything something thing get go want need today now let sure
funny hm hmm oh ah wow sorry welcome afternoon guy everyone
早上好 晚上好 哈哈 好的
你好 谢谢 早上 晚上 早安 晚安 今天 现在 知道 记得 觉得 可以 一下 时候 告诉 曾经 之前 上次 真的 因为 所以 但是 然后 如果
"""

_stemmer, _stemmer_lock = Stemmer.Stemmer("english"), threading.Lock()


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(_BASE_FORM.get(word, word)))


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def terms_of(text: str) -> list[str]:
    """Each term once, in order of first use."""
    found: list[str] = []
    for characters, word in _RUNS.findall(_CONTRACTION.sub(" ", folded(text))):
        if characters:
            found += [characters[at : at + size] for at in range(len(characters)) for size in (1, 2)]
        elif word not in _STOP:
            found.append(_stem(word[:40]))
    return list(dict.fromkeys(found))[:MAX_TERMS]


_SMALL_TALK = frozenset(map(_stem, _CHAT_WORDS.split()))
_CHINESE_SMALL_TALK = re.compile("|".join(word for word in _CHAT_WORDS.split() if not word.isascii()))


def is_telling(term: str) -> bool:
    """Whether two texts that share this term are likely to share a subject."""
    if term in _SMALL_TALK:
        return False
    return len(term) == 2 and not _GRAMMAR_CHARACTERS & set(term) if _CJK.match(term) else len(term) > 1


def telling_terms(text: str) -> set[str]:
    return set(filter(is_telling, terms_of(text)))


def subject_terms(text: str) -> dict[str, float]:
    """What a text is about, with how much each term says. One Chinese character can be a word, but often is not."""
    terms = terms_of(_CHINESE_SMALL_TALK.sub(" ", text))
    singles = [term for term in terms if len(term) == 1 and _CJK.match(term) and term not in _GRAMMAR_CHARACTERS]
    return dict.fromkeys(filter(is_telling, terms), 1.0) | dict.fromkeys(singles, 0.5)


def is_chinese_pair(term: str) -> bool:
    return len(term) == 2 and bool(_CJK.match(term))
