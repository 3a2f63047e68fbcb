"""The console's pages over 100,000 messages beside the same pages over 1,000, in one run.

    .venv/bin/python -m benchmarks.console

The rows are synthetic: 50 groups, a person for each 100 messages, and for each 10 messages a reply with its turn, model
call, delivery and mood, and a memory. The time is Django's, from request to rendered page, without the network.
"""

import argparse
import multiprocessing
import statistics
import time
from datetime import timedelta
from typing import Any

from benchmarks.workbench import persona_named, workbench

GROUPS = 50
PAGES = """
./ chat/ live/ live/CHANNEL/ live/message/MESSAGE/ turns/ usage/?days=90 timeline/ memories/?q=garden people/
people/PERSON/ relationships/ work/ channels/ roles/ edit/ safety/
"""


def build(size: int) -> dict[str, int]:
    from django.db import connection
    from django.utils import timezone

    from athena.mind.models import Attention, MoodChange, Step, Stimulus, ToolCall, Turn
    from channels_app import people
    from channels_app.keys import Key
    from channels_app.models import Channel, Delivery, Message
    from memory.models import Entry, Episode, Relationship, Vector
    from personas.models import ModelCall

    persona, now = persona_named("scale"), timezone.now()

    def make(model: Any, rows: Any) -> list[Any]:
        return list(model.objects.bulk_create((model(**row) for row in rows), batch_size=5000))

    hers = {"persona": persona}
    group = hers | {"platform": "bench", "kind": "group", "last_position": size // GROUPS, "last_message_at": now}
    channels = make(Channel, (group | {"external_id": n} for n in range(GROUPS)))
    senders = [people.meet(persona_id=persona.pk, key=Key("bench", str(n))) for n in range(size // 100)]
    messages = make(
        Message,
        (
            {
                "channel": channels[n * GROUPS // size],
                "position": n % (size // GROUPS) + 1,
                "external_id": n,
                "sender": None if n % 10 == 9 else senders[n % len(senders)],
                "sender_name": "Someone",
                "text": f"Line {n} of a long talk about the garden",
                "time": now - timedelta(minutes=size - n),
            }
            for n in range(size)
        ),
    )
    asked, replies = messages[8::10], messages[9::10]
    make(
        Attention, ({"message": each, "wake": False, "score": 0, "reasons": ["no"]} for each in messages if each.sender)
    )
    entry = hers | {"origins": [], "keys": [], "time": now}
    entries = make(Entry, (entry | {"message": each} for each in messages))
    make(Vector, (hers | {"entry": each, "scope": 1} for each in entries))
    turns = make(Turn, (hers | {"channel": each.channel, "state": "done", "finished_at": now} for each in asked))
    make(
        Stimulus,
        (hers | {"message": each, "turn": turn, "due_at": now} for each, turn in zip(asked, turns, strict=True)),
    )
    costs = make(ModelCall, (hers | {"task": "reply", "prompt_tokens": 900, "completion_tokens": 20} for _ in turns))
    make(Step, ({"turn": turn, "call": cost} for turn, cost in zip(turns, costs, strict=True)))
    make(MoodChange, (hers | {"valence": 0.2, "arousal": 0.5} for _ in turns))
    calls = make(ToolCall, ({"turn": turn, "name": "send_message", "state": "done"} for turn in turns))
    sent = make(Delivery, ({"message": each, "state": "delivered"} for each in replies))
    make(ToolCall.deliveries.through, ({"toolcall": a, "delivery": b} for a, b in zip(calls, sent, strict=True)))
    for number, each in enumerate(asked):
        if number % 5:
            Episode.objects.create(kind="episode", text=each.text, summary=each.text, channel=each.channel, **hers)
        else:
            Relationship.objects.create(kind="relationship", person=each.sender.person, closeness=number % 11, **hers)
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE channels_app_message SET received_at = time; {_SPREAD}; ANALYZE")
    return {"CHANNEL": channels[0].pk, "MESSAGE": messages[size // 2].pk, "PERSON": senders[0].person_id}


_SPREAD = "; ".join(
    f"UPDATE {table} SET {column} = now() - ((SELECT max(id) FROM {table}) - id) * interval '10 minutes'"
    for table, column in [
        ("personas_modelcall", "created_at"),
        ("mind_moodchange", "created_at"),
        ("mind_turn", "started_at"),
    ]
)


def serve(size: int, pipe: Any) -> None:
    with workbench(None):
        from django.db import connection
        from django.test import Client
        from django.test.utils import CaptureQueriesContext

        from athena.console.signing_in import new_link

        ids, client = build(size), Client(headers={"host": "localhost"})
        client.get(new_link())
        while page := pipe.recv():
            for name, pk in ids.items():
                page = page.replace(name, str(pk))
            with CaptureQueriesContext(connection) as queries:
                started = time.perf_counter()
                assert client.get(f"/admin/p/scale/{page.removeprefix('./')}").status_code == 200, page
                pipe.send(((time.perf_counter() - started) * 1000, len(queries)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs=2, default=[1000, 100_000])
    sizes, context = parser.parse_args().sizes, multiprocessing.get_context("spawn")
    pipes = [context.Pipe() for _ in sizes]
    for size, (_, theirs) in zip(sizes, pipes, strict=True):
        context.Process(target=serve, args=(size, theirs)).start()
        theirs.close()

    print("| Page | " + " | ".join(f"{size:,} messages" for size in sizes) + " |\n|---|---|---|")
    for page in PAGES.split():
        rounds = [[ours.send(page) or ours.recv() for ours, _ in pipes] for _ in range(10)][1:]
        cells = (
            f"{statistics.median(ms for ms, _ in each):.0f} ms, {each[-1][1]} queries"
            for each in zip(*rounds, strict=True)
        )
        print(f"| `{page}` | {' | '.join(cells)} |")
    for ours, _ in pipes:
        ours.send("")


if __name__ == "__main__":
    main()
