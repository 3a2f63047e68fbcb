"""The `records/` part of her folder: what the database holds of her, besides her files."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError

from athena.core.encoding import decode
from athena.core.phrases import phrase
from personas.errors import InvalidFile
from personas.formats import json_files

FOLDER = "records/"
BELONGINGS = f"{FOLDER}belongings.json"
PICTURES = f"{FOLDER}pictures/"
TABLES = f"{FOLDER}learned/"
MAX_BYTES = 500 << 20
MAX_FILES = 4000
# These reach into the machine that she runs on, so a file from elsewhere must not set them.
LOCAL_SETTINGS = ("shell_enabled", "web_fetch_hosts", "prompt_file")
NOT_IN_A_CARD = phrase("Her settings, stickers, appearance, revisions, accounts and documents")


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid")


class StickerRecord(_Record):
    description: str
    picture: str


class AppearanceRecord(_Record):
    number: int
    description: str
    picture: str | None
    author: str
    created_at: AwareDatetime


class RevisionRecord(_Record):
    number: int
    files: dict[str, str]
    author: str
    reason: str
    created_at: AwareDatetime


class AccountRecord(_Record):
    site: str
    handle: str
    url: str
    note: str


class DocumentRecord(_Record):
    name: str
    channels: list[str] | None
    passages: list[str]


class Belongings(_Record):
    format: Literal[1] = 1
    settings: dict[str, Any] = {}
    switched_off: list[str] = []
    stickers: list[StickerRecord] = []
    appearances: list[AppearanceRecord] = []
    revisions: list[RevisionRecord] = []
    accounts: list[AccountRecord] = []
    documents: list[DocumentRecord] = []


@dataclass(frozen=True)
class Records:
    belongings: Belongings
    files: Mapping[str, bytes]

    @property
    def tables(self) -> list[str]:
        return [path.removeprefix(TABLES).removesuffix(".jsonl") for path in self.files if path.startswith(TABLES)]

    def picture(self, name: str) -> bytes:
        if PICTURES + name not in self.files:
            raise InvalidFile(phrase("is missing."), file=PICTURES + name)
        return self.files[PICTURES + name]

    def rows(self, table: str) -> Iterator[dict[str, Any]]:
        path = path_of(table)
        # Not `splitlines`, which also breaks at characters that JSON leaves inside a string.
        for number, line in enumerate(decode(self.files.get(path, b""), file=path, limit=MAX_BYTES).split("\n"), 1):
            if line.strip():
                yield json_files.Loose(json_files.load(line, file=path, line=number), path, line=number).mapping()


def path_of(table: str) -> str:
    return f"{TABLES}{table}.jsonl"


def is_record(path: str) -> bool:
    return path == BELONGINGS or path.startswith((PICTURES, TABLES))


def read(files: Mapping[str, bytes]) -> Records:
    written = decode(files[BELONGINGS], file=BELONGINGS, limit=MAX_BYTES)
    try:
        return Records(Belongings.model_validate(json_files.load(written, file=BELONGINGS)), files)
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidFile(f"`{'.'.join(map(str, first['loc']))}`: {first['msg']}.", file=BELONGINGS) from None


def brought(records: Records) -> list[str]:
    """For a preview. Settings and roles are named one by one, since they decide what she and others may do."""
    hers = records.belongings
    people = {each.get("id"): each for each in records.rows("people")}
    counts = [
        (phrase("Stickers"), len(hers.stickers)),
        (phrase("Versions of her appearance"), len(hers.appearances)),
        (phrase("Revisions"), len(hers.revisions)),
        (phrase("Accounts"), len(hers.accounts)),
        (phrase("Documents"), len(hers.documents)),
        (phrase("Chats"), _count(records, "chats")),
        (phrase("People"), len(people)),
        (phrase("Messages"), _count(records, "messages")),
        (phrase("Memories"), _count(records, "memories")),
    ]
    lines = [phrase("{}: {}", what, count) for what, count in counts if count]
    lines += [
        phrase("The setting {} = {}", key, str(value)[:200])
        for key, value in hers.settings.items()
        if key not in LOCAL_SETTINGS
    ]
    for each in records.rows("identities"):
        if (role := people.get(each.get("person_id"), {}).get("role", "guest")) != "guest":
            lines.append(phrase("{} has the role {}", f"{each.get('platform')}:{each.get('external_id')}", role))
    return lines


def left_behind(*, has_memories: bool) -> list[str]:
    always = [
        phrase("Her platform connections, tokens and choice of models"),
        phrase("The settings {}, and tools that were switched on for her", ", ".join(LOCAL_SETTINGS)),
        phrase("Her gallery, her workspace, and the pictures and sounds in her chats"),
        phrase("Her mood and sleep, unfinished work, traces, receipts and usage"),
    ]
    private = phrase("Her chats, people and memories, and documents that are limited to some chats")
    return always if has_memories else [private, *always]


def left_behind_by_a_card() -> list[str]:
    return [NOT_IN_A_CARD, *left_behind(has_memories=False)]


def _count(records: Records, table: str) -> int:
    return records.files.get(path_of(table), b"").count(b"\n")
