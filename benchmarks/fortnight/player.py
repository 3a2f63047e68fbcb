"""One run of the server's code, from where the last one stopped. It plays the sweep and both workers by turns."""

import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import time_machine

from benchmarks.fortnight import story
from benchmarks.workbench import workbench

STEP = timedelta(minutes=30)


def play(home: Path, until: datetime) -> None:
    from tests.support.clock import Clock

    mark = home / "clock.txt"
    now = datetime.fromisoformat(mark.read_text()) if mark.exists() else story.START.astimezone(UTC)
    with time_machine.travel(now, tick=False) as traveller:
        while now < until:
            coming = [each for each in story.lines() if now < each.time <= now + STEP]
            now = coming[0].time.astimezone(UTC) if coming else now + STEP
            mark.write_text(now.isoformat())
            traveller.move_to(now)
            for line in coming[:1]:
                _say(line)
            Clock(traveller).tick()
            _deliver()


def _say(line: story.Line) -> None:
    from athena.mind import ingest
    from channels_app import chats
    from channels_app.inbox import Incoming
    from channels_app.keys import parse_key
    from personas.services import get_persona

    kind, key = "group" if line.chat in story.GROUPS else "private", parse_key(line.chat, field="channel")
    who = line.speaker, story.NAMES[line.speaker]
    said = Incoming(key, kind, str(line.time), *who, line.text, channel_name=story.GROUPS.get(line.chat))
    message, _ = ingest.receive(get_persona("marit"), said)
    assert message is not None
    chats.change_settings(message.channel, time_zone=story.ZONES.get(line.chat, ""))


def _deliver() -> None:
    from django.utils import timezone

    from channels_app import outbox
    from channels_app.models import Delivery

    outbox.settle(Delivery.objects.filter(state="waiting"), state="delivered", receipt_at=timezone.now())


if __name__ == "__main__":
    with workbench(Path(sys.argv[1])):
        play(Path(sys.argv[1]), datetime.fromisoformat(sys.argv[2]))
