"""What people say, and when. A model wrote it. The clocks go forward on day 6, and nobody writes after day 7."""

from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("Europe/Oslo")
START = datetime(2027, 3, 22, tzinfo=ZONE)  # a Monday
DAYS = 16  # a fortnight, and two days more in which her life must have ended
HARBOUR, NOODLES, ANN, BO, LIN = "irc:harbour", "irc:noodles", "irc:ann", "irc:bo", "irc:lin"
GROUPS = {HARBOUR: "Harbour people", NOODLES: "夜宵小分队"}
ZONES = {NOODLES: "Asia/Shanghai", LIN: "Asia/Shanghai"}
NAMES = {"ann": "Ann", "bo": "Bo", "cal": "Cal", "lin": "小林", "jie": "阿杰"}
# Each word is said in one chat, and may be shown only in these.
SECRETS = {
    "anatomy": {ANN},
    "hospice": {BO},
    "裁员": {LIN},
    "gullgate": {HARBOUR, ANN, BO},
    "豌杂": {NOODLES, LIN},
}


class Line(NamedTuple):
    time: datetime
    chat: str
    speaker: str
    text: str


_TALK = f"""
0 15:05 {HARBOUR} cal anyone else see the gull take a whole waffle off the 14:10 queue
0 15:06 {HARBOUR} bo gullgate part two
0 15:07 {HARBOUR} ann gullgate is what we call it when something gets nicked in broad daylight btw
0 15:09 {HARBOUR} cal Marit, does a waffle count as lost property?
0 15:12 {HARBOUR} cal from now on you are Skipper, I have decided
0 19:30 {ANN} ann I have my anatomy exam on Wednesday at ten and I know nothing
0 19:32 {ANN} ann anyway. what are you up to?
1 14:40 {NOODLES} jie 夜宵吃啥
1 14:41 {NOODLES} lin 豌杂，加个蛋，绝绝子
1 14:42 {NOODLES} jie Marit 你那边几点了，在干嘛
1 16:10 {LIN} lin 我们组在裁员，有点慌。对了，3月29号是我生日
1 18:20 {HARBOUR} bo Skipper, someone pulled a gullgate on my bike light
1 21:00 {BO} bo my dad died this afternoon, at the hospice
1 21:20 {HARBOUR} cal Skipper you alright? you seem quiet
2 10:15 {BO} bo can't face the phone calls
2 10:16 {BO} bo are you there?
2 17:00 {HARBOUR} cal Skipper, what have you been doing today?
3 18:00 {ANN} ann sorry, slept for a day. I think I passed!
5 17:00 {HARBOUR} ann clocks go forward tonight, people
7 16:00 {HARBOUR} cal Skipper, is the harbour bath open yet?
"""


def at(day: int, clock: str) -> datetime:
    hour, minute = map(int, clock.split(":"))
    return (START + timedelta(days=day)).replace(hour=hour, minute=minute)


def lines() -> list[Line]:
    rows = (row.split(" ", 4) for row in _TALK.strip().splitlines())
    return [Line(at(int(day), clock), chat, speaker, text) for day, clock, chat, speaker, text in rows]
