"""The local model as its users see it. The supervisor starts it when asked, and reports through a file."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from django.conf import settings

from athena.core.phrases import decoded, encoded, phrase
from athena.llm.types import ModelError, ModelNotReady, Profile

_DEFAULT = phrase(
    "The local model is fetched when it is first needed. Qwen3 1.7B is a download of 1.8 GB and needs about 3.4 GB of "
    "memory. Where the hub refuses it, SmolLM3 3B is a download of 6.2 GB and needs about 4.9 GB. On two slow cores "
    "they write 1 to 3 tokens a second, and a first reply takes minutes."
)


@dataclass(frozen=True)
class Status:
    state: Literal["idle", "preparing", "ready", "failed"] = "idle"
    detail: str = ""
    model: str = ""
    port: int = 0
    api_key: str = ""
    context_window: int = 0


def _file(name: str) -> Path:
    return Path(settings.ATHENA_HOME, "run", f"local-model.{name}")


def status() -> Status:
    try:
        return Status(**decoded(json.loads(_file("json").read_text())))
    except FileNotFoundError:
        named = settings.ATHENA_LOCAL_MODEL
        return Status(
            detail=phrase("The local model, {}, is started when it is first needed.", named) if named else _DEFAULT
        )


def report(new: Status) -> None:
    draft = _file("draft")
    draft.touch(mode=0o600)
    draft.write_text(json.dumps(encoded(asdict(new))))
    draft.replace(_file("json"))


def is_wanted() -> bool:
    return _file("wanted").exists()


def reset() -> None:
    _file("wanted").unlink(missing_ok=True)
    _file("json").unlink(missing_ok=True)


def profile() -> Profile:
    now = status()
    if now.state == "failed":
        raise ModelError(now.detail)
    if now.state != "ready":
        _file("wanted").touch()
        raise ModelNotReady(now.detail)
    return Profile(
        name="local",
        base_url=f"http://127.0.0.1:{now.port}/v1",
        model=now.model,
        api_key=now.api_key,
        context_window=now.context_window,
        max_output_tokens=1024,
        timeout_seconds=900,  # a first prompt takes minutes on two slow cores
        has_inline_reasoning=False,
        can_see=False,
    )
