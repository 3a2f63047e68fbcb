"""Recall over 100,000 messages beside recall over 10,000, in one run.

    .venv/bin/python -m benchmarks.recall_scale LOCOMO.jsonl

Each size has an installation of its own: ten groups and a private chat of twelve messages, all visible from that chat.
The groups' messages are synthetic: each joins halves of two real ones, and its vector is the mean of theirs plus noise.
Queries are real questions, embedded by the real model, and the two installations are timed in turn.
"""

import argparse
import multiprocessing
import random
import statistics
import time
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.workbench import import_messages, persona_named, read_conversations, workbench

GROUPS = 10
PRIVATE = {
    "My sister's wedding is in Tbilisi in October": "Where is my sister getting married?",
    "I am allergic to penicillin": "Which medicine can't I take?",
    "My dog is called Biscuit and he hates the rain": "What is my dog's name?",
    "I hid the spare key under the blue flowerpot": "Where did I put the spare key?",
    "I failed my driving test twice": "How did my driving test go?",
    "My favourite book is Middlemarch": "What is my favorite book?",
    "I am saving up for a cello": "Which instrument do I want to buy?",
    "My boss is called Mr Okonkwo": "Who is my boss?",
    "我的生日是三月十四号": "我的生日是哪天？",
    "我下个月要去成都出差": "我要去哪里出差？",
    "I secretly hate camping with my family": "How do I feel about family camping trips?",
    "I paint birds when I cannot sleep": "What do I paint?",
}


def build(texts: list[str], size: int) -> tuple[Any, Any]:
    from django.db import connection

    from athena.llm.embedders import embedder_for
    from memory.models import Vector
    from memory.search import vectors

    persona, dice, noise = persona_named("scale"), random.Random(0), np.random.default_rng(0)
    start = datetime.fromisoformat("2022-01-01")
    told = [
        {"id": n, "speaker": "ann", "time": str(start + timedelta(days=n * 30)), "text": t}
        for n, t in enumerate(PRIVATE)
    ]
    private = import_messages(persona, "bench:ann", "private", told)
    vectors.embed_missing(persona.pk)
    if Vector.objects.filter(persona=persona, embedding__isnull=False).count() < size:
        real = embedder_for(persona.pk).embed(texts)
        with connection.cursor() as cursor:
            cursor.execute(
                "DROP INDEX vectors_of_width_384; SET maintenance_work_mem = '1GB'"
            )  # built faster at the end
        for group in range(GROUPS):
            pairs = [(dice.randrange(len(texts)), dice.randrange(len(texts))) for _ in range(size // GROUPS)]
            messages = [
                {
                    "id": number,
                    "speaker": "ann" if number == 0 else f"member{dice.randrange(30)}",
                    "time": str(start + timedelta(hours=number // 30 * 20, minutes=number % 30)),
                    "text": " ".join(texts[one].split()[:10] + texts[other].split()[-10:]),
                }
                for number, (one, other) in enumerate(pairs)
            ]
            channel = import_messages(persona, f"bench:group{group}", "group", messages)
            made = real[np.array(pairs)].mean(axis=1) + noise.normal(0, 0.01, (len(pairs), real.shape[1]))
            rows = Vector.objects.filter(scope=channel.pk).order_by("pk").values_list("pk", flat=True)
            vectors.store(list(rows), made / np.linalg.norm(made, axis=1, keepdims=True))
        vectors.create_index(real.shape[1])
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
    return persona, private


def serve_recalls(pipe: Any, texts: list[str], size: int, home: Path | None) -> None:
    with workbench(home and home / str(size)):
        from memory.audience import audience_in
        from memory.recall import recall
        from memory.search.request import Search

        persona, private = build(texts, size)
        asker = private.memberships.get().identity.person_id
        while query := pipe.recv():
            started = time.perf_counter()
            hits = recall(Search(persona, audience_in(persona.pk, private), query, asker=asker))
            pipe.send((time.perf_counter() - started, [hit.item.text for hit in hits]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--home", type=Path, help="Keep the installations here between runs.")
    arguments = parser.parse_args()
    conversations = read_conversations(arguments.file)
    texts = [message["text"] for each in conversations for message in each["messages"]]
    questions = [asked["question"] for each in conversations for asked in each["questions"]][::4]
    pipes = {}
    for size in (10_000, 100_000):
        pipes[size], theirs = multiprocessing.Pipe()
        multiprocessing.Process(target=serve_recalls, args=(theirs, texts, size, arguments.home)).start()

    def ask(size: int, query: str) -> Any:
        pipes[size].send(query)
        return pipes[size].recv()

    found = {size: sum(fact in ask(size, query)[1] for fact, query in PRIVATE.items()) for size in pipes}
    seconds = dict(
        zip(pipes, zip(*([ask(size, query)[0] for size in pipes] for query in questions), strict=True), strict=True)
    )
    for size, times in seconds.items():
        pipes[size].send(None)
        median, slow = statistics.median(times) * 1000, statistics.quantiles(times, n=20)[-1] * 1000
        facts = f"private facts found {found[size]}/{len(PRIVATE)}"
        print(f"{size:,} messages: median {median:.0f} ms, p95 {slow:.0f} ms; {facts}")
    print(f"ratio of medians: {statistics.median(seconds[100_000]) / statistics.median(seconds[10_000]):.2f}")


if __name__ == "__main__":
    main()
