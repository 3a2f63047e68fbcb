"""Chat logs with reply links, read by the scorer that defines the task."""

import importlib.util
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from athena.mind.attention.lines import Line
from benchmarks.group_logs import Said


def load_scorer(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location("attention_score", path)
    if spec is None or spec.loader is None:
        raise SystemExit(f"{path} is not a Python file.")
    sys.modules[spec.name] = scorer = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(scorer)
    return scorer


def lines_of(log: Any, scorer: ModuleType, *, names: str = "kept") -> list[Line]:
    """`names` is "kept"; "deleted"; or "hers", where they are deleted but each speaker knows whom they answered."""
    speakers = {message.speaker.lower(): message.speaker for message in log.messages}
    lines = []
    for message in log.messages:
        line = Line(message.speaker, message.time, message.text)
        named = [speakers[token] for token in scorer.name_tokens(message.text) if token in speakers]
        if names != "kept" and named:
            text = scorer.NICK.sub(lambda found: "" if found[0].lower() in speakers else found[0], message.text)
            line = replace(line, text=text.lstrip(" :,;>"), answers=named[0] if names == "hers" else None)
        lines.append(line)
    return lines


def small_groups(log: Any, scorer: ModuleType) -> list[list[Said]]:
    """Each thread of three to five people as a log of its own, with names deleted."""
    author = {message.id: message.speaker for message in log.messages}
    root: dict[int, int] = {}
    threads: defaultdict[int, list[Said]] = defaultdict(list)
    for message, line in zip(log.messages, lines_of(log, scorer, names="deleted"), strict=True):
        if message.id in log.reply_to:
            parents = log.reply_to[message.id]
            root[message.id] = next((root[parent] for parent in parents if parent in root), message.id)
            tokens = scorer.name_tokens(message.text)
            thread = threads[root[message.id]]
            named = {said.line.speaker for said in thread if said.line.speaker.lower() in tokens}
            thread.append(Said(line, tuple(sorted((named | {author[each] for each in parents}) - {line.speaker}))))
    return [each for each in threads.values() if len(each) >= 12 and 3 <= len({s.line.speaker for s in each}) <= 5]
