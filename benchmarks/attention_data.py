"""Chat logs with reply links, read by the scorer that defines the task."""

import importlib.util
import sys
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any


def load_scorer(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location("attention_score", path)
    if spec is None or spec.loader is None:
        raise SystemExit(f"{path} is not a Python file.")
    sys.modules[spec.name] = scorer = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(scorer)
    return scorer


def lines_of(log: Any, scorer: ModuleType, *, names: str = "kept") -> list[Any]:
    """`names` is "kept"; "deleted"; or "hers", where they are deleted but each speaker knows whom they answered."""
    from athena.mind.attention.lines import Line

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
