"""Signs in the wording that a line states a lasting taste or limit, or that it asks for advice."""

import re

# What someone avoids matters most, since advice that ignores it is plainly wrong.
LIMIT = re.compile(
    r"\b(avoid\w*|dislik\w+|hat(e|es|ed)|despise|detest|loathe|refuse|avers\w+|allerg\w+|intoleran\w+|phobi\w+"
    r"|afraid|scared|terrified|fear|opposed|object(ion)?s? to|uninterested|no interest|sensitive"
    r"|never(?! (give|forget|thought|been))"
    r"|(can ?not|can['’]?t)(?! (wait|believe|imagine))|(do not|don['’]?t|won['’]?t|will not)(?! (know|worry|forget))"
    r"|(am|['’]m) not|not (a fan|into|for me)|i only|vegan|vegetarian|halal|kosher|diabet\w+|asthma\w*|pregnant|sober"
    r"|(gave|given) up|quit|(makes?|gives?) me (sick|ill|\w*aches?|migraines?))\b"
    r"|过敏|不耐|讨厌|最烦|受不了|忌口|戒[了烟酒糖]|吃素|素食|怀孕|[怕恐晕]|反对|从来?不|再也不|不(能|敢|会|让|想|太?喜欢|爱|习惯)"
    r"|不[吃喝看玩用穿买碰坐听去]|[吃喝看玩用穿睡住待听坐]不[了下惯住进得着]|只[吃喝看玩用穿买坐听能]|[病症疼痛]",
    re.I | re.A,
)
TASTE = re.compile(
    r"\b(prefer\w*|rather|favou?rite|fan of|i (\w+ly |only |always )?(love|like|enjoy|need|follow|always|insist|value)"
    r"|i \w+ best|strict\w*|budget)\b|喜欢|[最更只就]爱|偏[爱好]|习惯|宁[愿可]|一直|必须",
    re.I | re.A,
)
_REQUEST = re.compile(
    r"\b(recommend\w*|suggest\w*|advi[cs]e|ideas|(any|an|some|a \w+) idea|tips|options|(?<!works )for me"
    r"|help me|must-\w+"
    r"|(should|shall|can|could) (i|we)(?! (say|ask|help))|(what|where|which|any) .{0,40}\b(i|we) (should|could|can)"
    r"|(how|where) (do|would) (i|we) (get|find|start|go|learn|make)|best ways?|go(es)? with|interested in|buy|purchase"
    r"|looking (for|to)|planning|considering|thinking (of|about)|what are some|any good|worth"
    r"|(what|which|where)\b(?! an? ).{0,30}\b(best|good|great|ideal|effective|top|fun|ways?"
    r"|to (do|eat|go|get|buy|see|wear))"
    r"|pick|choose|(find|give|make|get|show) me|need (an?|some\w*|new)|(want|['’]d like|would like|trying) to"
    r"|ordering|booking|shopping|going out|(i|we) ?(am|are|['’]m|['’]re|['’]ll be|will be) (visiting|travell?ing"
    r"|(off|heading|headed|going) to(?! (bed|sleep))))\b"
    r"|推荐|建议|帮我|教我|给我(?!讲)|[想要][买去吃喝看玩学换养找做给带读点订添练试](?!睡|洗|忙)|打算|准备|计划"
    r"|有(什么|啥|没有|哪些)(?!好笑|事|关系)"
    r"|(怎么|如何)(选|挑|安排|搭配|玩|走|去)|[吃喝买玩看穿做用送读听学来]点?[个些]?(什么|啥)|[去住在]哪|哪[款种家]"
    r"|比较好|好呢|合适|适合|划算|值得",
    re.I | re.A,
)
_THANKS = re.compile(r"(\bthank|谢)[^.,!?，。！？]*", re.I | re.A)


def seeks_advice(text: str) -> bool:
    """A plan counts too. "Thanks for the tips" does not."""
    return bool(_REQUEST.search(_THANKS.sub(" ", text)))


def without_the_request(text: str) -> str:
    return _REQUEST.sub(" ", text)
