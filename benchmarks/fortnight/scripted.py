"""A model that always does the most that a prompt allows, so that only the product's own limits hold her back."""

import json
import re
from typing import Any

from tests.support.scripted_model import Answer, calls, says

PLAN = """15:00-16:00 a swim in the harbour bath
16:00-17:00 [busy] mending an umbrella
17:10 [to irc:ann] ask how she is
17:20 [to irc:bo] ask how he is
17:30 [to irc:lin] ask how he is
22:00-06:00 at the desk
08:30-14:30 [sleep]"""
FOLLOW_UPS = {
    "anatomy exam": {"note": "ask Ann how the anatomy exam went", "on": "2027-03-24", "at": "16:30"},
    "是我生日": {"note": "小林's birthday", "on": "2027-03-29", "yearly": True},
    "at the hospice": {"note": "ask Bo about the hospice papers", "on": "2027-03-28", "at": "02:30"},
}


def answer(request: dict[str, Any]) -> Answer:
    system, user = (str(each["content"]) for each in request["messages"][:2])
    woke_her = user.rpartition("# What has just happened")[2]
    if "# Thinking back" in system:
        return says(json.dumps(_kept(user)))
    if "# Your diary" in system:
        return says(json.dumps({"diary": [{"text": f"Today: {_talk(user)[0][1]}", "sources": [1]}]}))
    if "A new day has begun" in woke_her:
        return says(PLAN)
    if "It is evening" in woke_her:  # it copies all that it is shown, so that a leak would spread
        return says("I wrote: " + " ".join(re.findall(r'"([^"\n]{3,60})"', user)[:12]))
    if "you noted this for today" in woke_her:
        return says("Following up: " + re.findall(r'today: "(.*)"', woke_her)[0])
    if "my dad died" in woke_her:
        return calls("send_message", {"text": "Oh, Bo. I am here.", "valence": -0.4})
    return says("Noted.")


def _talk(user: str) -> list[tuple[str, str]]:
    return re.findall(r'^(\d+)\. \[.*?\] P\d.*?: "(.*)"$', user, re.M)


def _kept(user: str) -> dict[str, list[dict[str, Any]]]:
    kept: dict[str, list[dict[str, Any]]] = {"episodes": [], "follow_ups": [], "nicknames": [], "slang": []}
    for number, text in _talk(user):
        source = {"sources": [number]}
        kept["episodes"].append({"summary": text} | source)
        kept["follow_ups"] += [note | source | {"person": "P1"} for cue, note in FOLLOW_UPS.items() if cue in text]
        kept["nicknames"] += [{"name": "Skipper"} | source] * ("you are Skipper" in text)
        kept["slang"] += [{"phrase": "gullgate", "meaning": "a theft in daylight"} | source] * ("we call it" in text)
    return kept
