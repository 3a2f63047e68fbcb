"""How much of each prompt repeats the start of the one before, which is what a provider can cache.

    .venv/bin/python -m benchmarks.prefix LOCOMO.jsonl

A real conversation is played as a group chat, with summaries made as they fall due and every few messages addressed to
her. A prompt is read as providers lay it out: tools, system message, user message. Tokens are Athena's estimate.
"""

import argparse
import json
import statistics
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from os.path import commonprefix
from pathlib import Path

import time_machine

from benchmarks.workbench import read_conversations, workbench


def prompts(messages: list[dict[str, str]], every: int) -> list[str]:
    from athena.llm.models import Endpoint
    from athena.mind import ingest
    from athena.mind.turn import runner
    from athena.upkeep import configuration
    from channels_app import inbox
    from channels_app.keys import Key
    from memory.consolidation import service
    from memory.search import vectors
    from personas.services import get_persona
    from tests.support.scripted_model import ScriptedModel, says

    persona, model, start = get_persona("marit"), ScriptedModel(), datetime.now(UTC)
    model.default = lambda request: says("{}" if "response_format" in request else f"Answer {len(model.requests)}.")
    Endpoint.objects.create(name="scripted", base_url=model.url, is_default=True)
    configuration.configure(None, {"burst_seconds": 0, "turns_per_minute": 0})
    for number, each in enumerate(messages, 1):
        with time_machine.travel(start + timedelta(seconds=20 * number)):
            said = (str(number), each["speaker"], each["speaker"], each["text"])
            incoming = inbox.Incoming(Key("bench", "group"), "group", *said, mentions_persona=number % every == 0)
            channel_id = ingest.receive(persona, incoming)[0].channel_id
            persona.channels.update(dial="addressed")
            runner.run_lane(persona.pk, channel_id)
            vectors.embed_missing(persona.pk)
            service.tend(channel_id)
    turns = [request for request in model.requests if "tools" in request]
    return [json.dumps(each["tools"]) + "".join(part["content"] for part in each["messages"]) for each in turns]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--every", type=int, default=5, help="One message in so many is addressed to her.")
    arguments = parser.parse_args()
    with workbench(None):
        from athena.core.text import estimate_tokens

        asked = prompts(read_conversations(arguments.file)[0]["messages"], arguments.every)
    cached = [estimate_tokens(commonprefix(pair)) for pair in pairwise(asked)]  # noqa: RUF071
    sizes = list(map(estimate_tokens, asked[1:]))
    shares = [part / whole for part, whole in zip(cached, sizes, strict=True)]
    print(f"{len(sizes)} prompts of {statistics.mean(sizes):.0f} tokens: {sum(cached) / sum(sizes):.0%} is a prefix")
    print(f"of each prompt: median {statistics.median(shares):.0%}, least {min(shares):.0%}")


if __name__ == "__main__":
    main()
