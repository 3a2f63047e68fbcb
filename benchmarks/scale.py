"""A reply and the console's pages over 1,000,000 messages beside the same over 100,000, in one run.

    .venv/bin/python -m benchmarks.scale LOCOMO.jsonl

The rows and their vectors are synthetic: 50 groups, a person for each 100 messages, a reply with its turn for each 10,
and a memory for each 25. A reply is timed from storing a real question to queueing the answer of an instant model, and
a page from request to rendered text. The two installations are timed in turn.
"""

import argparse
import multiprocessing
import statistics
import time
import uuid
from pathlib import Path
from typing import Any

from benchmarks.workbench import persona_named, read_conversations, workbench

PAGES = """
./ chat/ live/ live/CHANNEL/ live/message/MESSAGE/ turns/ usage/?days=90 timeline/ memories/?q=garden people/
people/PERSON/ relationships/ work/ channels/ roles/ edit/ safety/
"""
CHATS = {"A reply in a group": ("0", "group"), "A reply in private, to a member of every group": ("ann", "private")}


def serve(pipe: Any, texts: list[str], size: int, home: Path | None) -> None:
    with workbench(home and home / str(size)):
        from django.test import Client

        from athena.console.sign_in import new_link
        from athena.llm.models import Endpoint
        from athena.mind import ingest
        from athena.mind.turn import runner
        from athena.upkeep import configuration
        from benchmarks import synthetic
        from channels_app import inbox
        from channels_app.keys import Key
        from tests.support.scripted_model import ScriptedModel

        persona, client = persona_named("scale"), Client(headers={"host": "localhost"})
        if not persona.channels.exists():
            synthetic.fill(persona, texts, size)
        configuration.configure(None, {"burst_seconds": 0, "turns_per_minute": 1000})
        Endpoint.objects.update_or_create(
            name="scripted", defaults={"base_url": ScriptedModel().url, "is_default": True}
        )
        client.get(new_link())
        message = persona.channels.get(external_id="0").messages.get(position=9)
        ids = {"CHANNEL": message.channel_id, "MESSAGE": message.pk, "PERSON": message.sender.person_id}

        def reply(chat: str, kind: str, text: str) -> None:
            incoming = inbox.Incoming(
                Key("bench", chat), kind, uuid.uuid4().hex, "ann", "ann", text, mentions_persona=True
            )
            asked, _ = ingest.receive(persona, incoming)
            runner.run_lane(persona.pk, asked.channel_id)
            assert asked.stimuli.get().turn.state == "done"

        def show(page: str) -> None:
            for name, pk in ids.items():
                page = page.replace(name, str(pk))
            assert client.get(f"/admin/p/scale/{page.removeprefix('./')}").status_code == 200, page

        while job := pipe.recv():
            started = time.perf_counter()
            (show if len(job) == 1 else reply)(*job)
            pipe.send((time.perf_counter() - started) * 1000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--sizes", type=int, nargs=2, default=[100_000, 1_000_000])
    parser.add_argument("--home", type=Path, help="Keep the installations here between runs.")
    arguments, context = parser.parse_args(), multiprocessing.get_context("spawn")
    conversations = read_conversations(arguments.file)
    texts = [message["text"] for each in conversations for message in each["messages"]]
    questions = [asked["question"] for each in conversations for asked in each["questions"]][::12]
    pipes = [context.Pipe() for _ in arguments.sizes]
    for size, (_, theirs) in zip(arguments.sizes, pipes, strict=True):
        context.Process(target=serve, args=(theirs, texts, size, arguments.home)).start()
        theirs.close()

    jobs = {name: [(*chat, question) for question in questions] for name, chat in CHATS.items()}
    jobs |= {f"`{page}`": [(page,)] * 10 for page in PAGES.split()}
    print("| | " + " | ".join(f"{size:,} messages" for size in arguments.sizes) + " | Ratio |\n|---|---|---|---|")
    for name, each in jobs.items():
        rounds = [[ours.send(job) or ours.recv() for ours, _ in pipes] for job in each][1:]
        small, large = map(statistics.median, zip(*rounds, strict=True))
        print(f"| {name} | {small:.0f} ms | {large:.0f} ms | {large / small:.2f} |")
    for ours, _ in pipes:
        ours.send(None)


if __name__ == "__main__":
    main()
