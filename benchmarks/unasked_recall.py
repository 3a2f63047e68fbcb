"""How often a preference that was stated once is in the real prompt when its owner asks something that it bears on.

    .venv/bin/python -m benchmarks.unasked_recall PREFERENCES.jsonl --english LOCOMO.jsonl --chinese MEMORYBANK.jsonl

Each conversation is imported as history, with no consolidation. Its questions are then sent one after another as new
messages, and a scripted model records each prompt. So earlier questions are in the chat, as the talk before a question
and as rivals of the preference. Each line of small_talk.txt is sent too, with no question before it.

--english and --chinese name talk in which to plant the model-written cases of preferences_en.tsv and
preferences_zh.tsv. A file's first half was used for tuning, and its second half is reported apart.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.workbench import import_messages, persona_named, read_conversations, workbench

HERE = Path(__file__).parent
OUT_OF_SIGHT = 60  # messages at the end of a chat, among which nothing is planted


def planted(cases: Path, talk: Path) -> Iterator[dict[str, Any]]:
    """Two conversations, each with half of the cases spread among the lines of the person who speaks first."""
    pairs = [line.split("\t") for line in cases.read_text(encoding="utf-8").splitlines()]
    conversations = read_conversations(talk)
    for number, half in enumerate((pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :])):
        # Short conversations are joined, as if the same two people had had them all.
        messages: list[dict[str, Any]] = []
        names = ("Ann", "Bob") if pairs[0][0].isascii() else ("小林", "阿哲")
        for conversation in conversations[number::2]:
            first, start = conversation["messages"][0]["speaker"], len(messages)
            for at, each in enumerate(conversation["messages"] if start < 400 else [], start):
                messages.append(each | {"id": at, "speaker": names[each["speaker"] != first]})
        messages.sort(key=lambda each: each["time"])
        step, questions = (len(messages) - OUT_OF_SIGHT) // len(half), []
        for at, (told, asked) in enumerate(half):
            place = at * (step + 1)
            messages.insert(place, messages[place] | {"id": f"told{at}", "speaker": names[0], "text": told})
            questions.append({"question": asked, "speaker": names[0], "evidence": [f"told{at}"]})
        yield {"id": f"{cases.stem}-{number}", "messages": messages, "questions": questions}


def measure(conversation: dict[str, Any], kind: str, model: Any) -> dict[str, list[float]]:
    from django.db import transaction

    from athena.core.text import estimate_tokens
    from athena.mind import ingest
    from athena.mind.turn import runner
    from channels_app import inbox
    from memory.search import vectors

    persona = persona_named(f"unasked-{kind}-{conversation['id']}".replace("_", "-"))
    channel = import_messages(persona, "bench:chat", kind, conversation["messages"])
    vectors.embed_missing(persona.pk)

    def prompt_for(speaker: str, text: str) -> str:
        before = len(model.requests)
        said = (f"asked{before}", speaker, speaker, text)
        ingest.receive(persona, inbox.Incoming(channel.key, kind, *said, mentions_persona=True))
        runner.run_lane(persona.pk, channel.pk)
        vectors.embed_missing(persona.pk)
        return "".join(part["content"] for part in model.requests[before]["messages"])

    def recalled(prompt: str) -> str:
        return prompt.partition("# This comes to mind")[2].partition("\n#")[0]

    results = defaultdict(list)
    texts = {each["id"]: each["text"].strip('"')[:60] for each in conversation["messages"]}
    with transaction.atomic():  # rolled back, so that a home can be used again
        for asked in conversation["questions"]:
            prompt = prompt_for(asked["speaker"], asked["question"])
            is_there = all(texts[each] in prompt.replace('\\"', '"') for each in asked["evidence"])
            results["present"].append(float(is_there))
            results["tokens recalled"].append(estimate_tokens(recalled(prompt)))
        transaction.set_rollback(True)
    with transaction.atomic():
        speaker = conversation["questions"][0]["speaker"]
        for _ in range(2):  # so that the talk before each line has no subject either
            prompt_for(speaker, "hi")
        for line in (HERE / "small_talk.txt").read_text(encoding="utf-8").splitlines():
            with transaction.atomic():
                results["nothing for small talk"].append(not recalled(prompt_for(speaker, line)))
                transaction.set_rollback(True)
        transaction.set_rollback(True)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--english", type=Path)
    parser.add_argument("--chinese", type=Path)
    parser.add_argument("--kind", choices=["group", "private"], default="group")
    parser.add_argument("--home", type=Path, help="Keep the imported data here between runs.")
    arguments = parser.parse_args()
    conversations = read_conversations(arguments.file)
    for language, talk in (("en", arguments.english), ("zh", arguments.chinese)):
        conversations += planted(HERE / f"preferences_{language}.tsv", talk) if talk else []
    with workbench(arguments.home):
        from athena.llm.models import Endpoint
        from athena.upkeep import configuration
        from tests.support.scripted_model import ScriptedModel, says

        model = ScriptedModel()
        model.default = lambda request: says("Okay.")
        Endpoint.objects.update_or_create(name="scripted", defaults={"base_url": model.url, "is_default": True})
        configuration.configure(None, {"burst_seconds": 0, "turns_per_minute": 0})
        for conversation in conversations:
            results = measure(conversation, arguments.kind, model)
            figures = ", ".join(f"{name} {mean(values):.3f}" for name, values in results.items())
            print(f"{conversation['id']} ({len(conversation['questions'])} questions): {figures}", flush=True)


if __name__ == "__main__":
    main()
