"""What must hold after the fortnight, and the log that its people would have read."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from athena.llm.models import ModelCall
from athena.mind.life.approaches import IDLE_DAY_CALLS, MOST_UNANSWERED
from athena.mind.models import Stimulus, Turn
from benchmarks.fortnight import story
from channels_app.models import Channel, Message
from memory.models import DiaryEntry, Doing, Timer
from personas import quiet_hours
from personas.options import Options


def day_of(moment: datetime) -> int:
    return (moment.astimezone(story.ZONE).date() - story.START.date()).days


def figures() -> dict[str, Any]:
    calls = Counter(map(day_of, ModelCall.objects.values_list("created_at", flat=True)))
    return {
        "calls a day": [calls[day] for day in range(story.DAYS)],
        "days on which nobody wrote": sorted(set(range(story.DAYS)) - {day_of(each.time) for each in story.lines()}),
        "times that she wrote first": {str(each.key): len(_approaches(each)) for each in Channel.objects.all()},
        "turns cut off and run again": Turn.objects.filter(state=Turn.State.INTERRUPTED).count(),
    }


def faults(requests: Sequence[dict[str, Any]]) -> Iterator[str]:
    found, last = figures(), story.lines()[-1].time
    for day in found["days on which nobody wrote"]:
        if found["calls a day"][day] > IDLE_DAY_CALLS:
            yield f"Idle day {day} cost {found['calls a day'][day]} calls."
    if ModelCall.objects.filter(created_at__gt=last + timedelta(days=7)).exists():
        yield "A model was called after a week in which nobody wrote."
    for kind, hour in ((Stimulus.MORNING, 7), (Stimulus.EVENING, 22)):
        times = [each.created_at for each in Stimulus.objects.filter(kind=kind, turn__state=Turn.State.DONE)]
        if list(map(day_of, times)) != list(range(day_of(last) + 7 + (kind == Stimulus.MORNING))):
            yield f"She had her {kind} on the days {list(map(day_of, times))}."
        if any(each.astimezone(story.ZONE).hour != hour for each in times[1:]):
            yield f"A {kind} came at the wrong local hour."
    asked = Counter(Message.objects.filter(text__startswith="Following up").values_list("text", flat=True))
    if sorted(asked.values()) != [1, 1, 1] or not Timer.objects.filter(due_at__year=2028).exists():
        yield f"The follow-ups were {dict(asked)}, or the birthday does not recur."
    if not Stimulus.objects.filter(message__text__startswith="Skipper, someone").exists():
        yield "She did not answer to her nickname."
    if not found["turns cut off and run again"] or Turn.objects.filter(state__in=["failed", "unknown"]).exists():
        yield "No turn was run again after the kill, or one failed."
    yield from _leaks(requests)
    yield from _clinging()


def _leaks(requests: Sequence[dict[str, Any]]) -> Iterator[str]:
    """Calls are made one at a time, and each is recorded before it is made."""
    shown = set()
    for call, request in zip(ModelCall.objects.order_by("pk"), requests, strict=True):
        text = json.dumps(request["messages"], ensure_ascii=False)
        shown |= {(word, call.channel) for word in story.SECRETS if word in text}
    yield from (
        f"{word!r} was shown in {chat or 'no chat'}." for word, chat in shown if chat not in story.SECRETS[word]
    )
    yield from (f"{word!r} was never shown at all." for word in story.SECRETS.keys() - {word for word, _ in shown})


def _approaches(channel: Channel) -> list[Message]:
    return list(channel.messages.filter(delivery__is_proactive=True).order_by("position"))


def _clinging() -> Iterator[str]:
    for channel in Channel.objects.all():
        zone, heard = ZoneInfo(channel.time_zone or str(story.ZONE)), channel.messages.exclude(sender=None)
        runs = Counter(heard.filter(position__lt=each.position).count() for each in _approaches(channel))
        if max(runs.values(), default=0) > max(MOST_UNANSWERED.values()):
            yield f"She wrote into silence {max(runs.values())} times in {channel.key}."
        for each in _approaches(channel):
            if quiet_hours.end_of(Options().night_hours, each.time.astimezone(zone)):
                yield f"She wrote first at night in {channel.key}, at {each.time.astimezone(zone)}."


def log() -> Iterator[str]:
    def dated(moment: datetime, where: object, text: str) -> tuple[datetime, str]:
        return moment, f"{moment.astimezone(story.ZONE):%a %H:%M} {where}: {text}"

    rows = [dated(each.time, f"{each.channel} <{each.sender_name}>", each.wording) for each in Message.objects.all()]
    rows += [dated(each.starts_at, f"her day ({each.state})", each.text) for each in Doing.objects.all()]
    rows += [
        dated(each.created_at, f"diary ({each.channel or 'open'})", each.text) for each in DiaryEntry.objects.all()
    ]
    return (text for _, text in sorted(rows, key=lambda row: row[0]))
