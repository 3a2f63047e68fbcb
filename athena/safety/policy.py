"""The rules in force: the file while it is valid, else the last one that was."""

import logging
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.db import transaction

from athena.core import storage
from athena.core.encoding import MAX_TEXT_BYTES, decode
from athena.core.phrases import phrase
from athena.safety import rules
from athena.safety.models import GoodRules
from athena.safety.rules import Rules
from personas.errors import InvalidFile

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Policy:
    rules: Rules
    text: str
    problem: str = ""  # why the file on disk is not the one in force


def install_default() -> None:
    if storage.folder() / "safety.yaml" == settings.ATHENA_SAFETY_FILE and not storage.store().exists("safety.yaml"):
        storage.store().write("safety.yaml", Path(__file__).with_name("default.yaml").read_bytes())


def read_file() -> Policy:
    path = settings.ATHENA_SAFETY_FILE
    try:
        with path.open("rb") as file:
            return _parse(file.read(MAX_TEXT_BYTES + 1), str(path))
    except OSError as error:
        raise InvalidFile(phrase("cannot be read: {}.", error.strerror), file=str(path)) from None


class _Seen:
    """Spares this process a write, or a log line, for every turn."""

    text = ""
    problem = ""


def in_force() -> Policy:
    try:
        policy = read_file()
    except InvalidFile as error:
        return _last_good(error)
    if policy.text != _Seen.text:
        GoodRules.objects.update_or_create(pk=1, defaults={"text": policy.text})
        transaction.on_commit(lambda: setattr(_Seen, "text", policy.text))
    _Seen.problem = ""
    return policy


def _last_good(error: InvalidFile) -> Policy:
    stored = GoodRules.objects.first()
    if stored is None:
        raise error
    if _Seen.problem != str(error):
        _Seen.problem = str(error)
        logger.warning("%s The last valid rules stay in force.", error)
    return Policy(_parse(stored.text.encode(), "safety.yaml").rules, stored.text, str(error))


@lru_cache(maxsize=4)
def _parse(data: bytes, file: str) -> Policy:
    text = decode(data, file=file)
    return Policy(rules.parse(text, file=file), text)
