"""A reply by a persona who has a thousand pages of documents, beside one who has none, by turns in one run.

Both have the same chat. The pages are shuffled lines of the same conversations, 3,000 characters each, so that every
question finds passages. A reply is timed from storing the question to queueing the answer of an instant model.
"""

import argparse
import random
import statistics
import time
import uuid
from pathlib import Path

from benchmarks.workbench import import_messages, persona_named, read_conversations, workbench

PAGE = 3000


def pages_from(texts: list[str], count: int) -> str:
    chance, pages = random.Random(0), []
    for number in range(count):
        page = f"# Page {number}\n"
        while len(page) < PAGE:
            page += f"\n{chance.choice(texts)}"
        pages.append(page)
    return "\n\n".join(pages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="LoCoMo, as for benchmarks.recall.")
    parser.add_argument("--pages", type=int, default=1000)
    parser.add_argument("--home", type=Path, help="Keep the installation here between runs.")
    arguments = parser.parse_args()
    conversations = read_conversations(arguments.file)
    with workbench(arguments.home):
        from django.db import connection

        from athena.llm.models import Endpoint
        from athena.mind import ingest
        from athena.mind.turn import runner
        from athena.upkeep import configuration, knowledge, operations
        from channels_app.inbox import Incoming
        from channels_app.keys import Key
        from memory.search import vectors
        from tests.support.scripted_model import ScriptedModel

        configuration.configure(None, {"burst_seconds": 0, "turns_per_minute": 0, "daily_token_budget": 0})
        Endpoint.objects.update_or_create(
            name="instant", defaults={"base_url": ScriptedModel().url, "is_default": True}
        )
        personas = [persona_named("without"), persona_named("with")]
        if not personas[1].documents.exists():
            text = pages_from([line["text"] for each in conversations for line in each["messages"]], arguments.pages)
            started = time.perf_counter()
            operations.run(str(knowledge.give(personas[1], "Pages", [], file=("pages.md", text.encode())).pk))
            print(f"Read, stored and embedded in {time.perf_counter() - started:.0f} s")
        for persona in personas:
            import_messages(persona, "bench:1", "group", conversations[0]["messages"])
            vectors.embed_missing(persona.pk)
        connection.cursor().execute("ANALYZE")

        def milliseconds(number: int, question: str) -> float:
            said = Incoming(Key("bench", "1"), "group", uuid.uuid4().hex, "ann", "ann", question, mentions_persona=True)
            started = time.perf_counter()
            asked, _ = ingest.receive(personas[number], said)
            assert asked is not None
            runner.run_lane(personas[number].pk, asked.channel_id)
            return (time.perf_counter() - started) * 1000

        rounds = [[milliseconds(n, each["question"]) for n in (0, 1)] for each in conversations[0]["questions"][:120]]
        without, with_pages = map(statistics.median, zip(*rounds[10:], strict=True))
        print(f"Without: {without:.1f} ms. With {arguments.pages:,} pages: {with_pages:.1f} ms.")
        print(f"Ratio: {with_pages / without:.2f}")


if __name__ == "__main__":
    main()
