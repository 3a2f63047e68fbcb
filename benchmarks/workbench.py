"""An installation of its own for a benchmark, so that no benchmark touches real data."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from athena.launch import installation


@contextmanager
def workbench(home: Path | None) -> Iterator[None]:
    """Giving the same home again reuses its vectors."""
    for name in ("DATABASE_URL", "REDIS_URL", "OPENAI_BASE_URL", "ATHENA_MODEL"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ATHENA_HOME"] = str(home or scratch)
        with installation.opened():
            yield


def read_conversations(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def persona_named(slug: str) -> Any:
    from athena.upkeep import persona_files
    from personas.models import Persona

    return Persona.objects.filter(slug=slug).first() or persona_files.create(
        slug=slug, files={"soul.md": "I am Mnemosyne."}, author="benchmark"
    )


def import_messages(persona: Any, key: str, kind: str, messages: list[dict[str, Any]]) -> Any:
    from channels_app import chats
    from channels_app.history import Past
    from channels_app.keys import parse_key
    from memory.history import add_history

    past = [
        Past(str(each["id"]), each["speaker"], datetime.fromisoformat(each["time"]).replace(tzinfo=UTC), each["text"])
        for each in messages
    ]
    add_history(persona, parse_key(key, field="channel"), kind, past)
    return chats.get_channel(persona, parse_key(key, field="channel"))
