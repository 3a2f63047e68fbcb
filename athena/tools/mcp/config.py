"""mcp.json, as Claude Desktop, Cursor and VS Code write it."""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from pydantic import BaseModel, Field, ValidationError, field_validator

from athena.core import storage
from athena.core.encoding import read_text
from athena.core.phrases import phrase
from athena.tools.mcp.environment import inherited_addresses
from personas.errors import Invalid, InvalidFile, NotFound
from personas.formats import json_files

FILE = "mcp.json"
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")


class OAuthSettings(BaseModel, coerce_numbers_to_str=True, frozen=True):
    """Only for a server that lets no client register itself, or to ask for other scopes than it suggests."""

    issuer: str = ""
    client_id: str = Field("", alias="clientid")
    client_secret: str = Field("", alias="clientsecret")
    scopes: list[str] = []

    @field_validator("scopes", mode="before")
    @classmethod
    def _one_line_for_a_list(cls, value: Any) -> Any:
        return value.split() if isinstance(value, str) else value


class ServerSettings(BaseModel, coerce_numbers_to_str=True, frozen=True):
    """Keys are in lower case by now. Those of other programs are passed over."""

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str = ""
    headers: dict[str, str] = {}
    type: str = ""
    oauth: OAuthSettings = OAuthSettings()
    disabled: bool = False
    seconds: float = Field(30, alias="timeoutseconds", gt=0, le=3600)
    is_per_channel: bool = Field(False, alias="perchannel")
    categories: list[str] = []

    @field_validator("args", "categories", mode="before")
    @classmethod
    def _one_line_for_a_list(cls, value: Any) -> Any:
        return shlex.split(value) if isinstance(value, str) else value

    @field_validator("oauth", mode="before")
    @classmethod
    def _a_flag_for_no_settings(cls, value: Any) -> Any:
        return _lowered(value) if isinstance(value, dict) else {}

    @field_validator("url")
    @classmethod
    def _an_address(cls, value: str) -> str:
        urlsplit(value)
        return value

    @property
    def is_sse(self) -> bool:
        """The transport before streamable HTTP. Many files give only its usual address."""
        return self.type.lower() == "sse" or (not self.type and urlsplit(self.url).path.rstrip("/").endswith("/sse"))


@dataclass(frozen=True)
class McpServer:
    name: str
    entry: ServerSettings = field(default_factory=ServerSettings, repr=False)
    problem: str = ""
    substituted: tuple[str, ...] = field(default=(), repr=False)

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(f"{settings.SECRET_KEY} {self.name} {self.entry.model_dump_json()}".encode()).hexdigest()

    @property
    def is_usable(self) -> bool:
        return not (self.problem or self.entry.disabled)

    @property
    def can_sign_in(self) -> bool:
        """A token never crosses a network unencrypted, and never takes the place of credentials in the file."""
        address = urlsplit(self.entry.url)
        is_private = address.scheme == "https" or address.hostname in ("localhost", "127.0.0.1", "::1")
        has_credentials = "@" in address.netloc or "authorization" in map(str.lower, self.entry.headers)
        return self.is_usable and is_private and not has_credentials

    def without_secrets(self, text: str) -> str:
        """Whatever came from the environment, stands in a header or an address, or has the name of a key."""
        entry = self.entry
        values = [*self.substituted, entry.url, *(each.rpartition(" ")[2] for each in entry.headers.values())]
        values.append(entry.oauth.client_secret)
        values += [
            value for name, value in entry.env.items() if re.search("(?i)key|token|secret|pass|auth|url|dsn", name)
        ]
        values += re.findall(
            r"(?:=|://[^/:@\s]*:)([^&@\s]+)", " ".join([entry.url, *(each for each in entry.args if "://" in each)])
        )
        for sign_in in re.findall(r"[^/\s]+@", " ".join(inherited_addresses())):
            text = text.replace(sign_in, "[secret]@")
        for secret in sorted((each for each in values if len(each) >= 8), key=len, reverse=True):
            text = text.replace(secret, "[secret]")
        return text


@dataclass(frozen=True)
class McpConfig:
    servers: tuple[McpServer, ...] = ()
    problem: str = ""  # with the file as a whole


def path() -> Path:
    return storage.folder() / FILE


def read() -> McpConfig:
    try:
        return _parse(read_text(path(), FILE)) if path().exists() else McpConfig()
    except InvalidFile as error:
        return McpConfig(problem=str(error))


def server_named(name: str) -> McpServer:
    if found := next((each for each in read().servers if each.name == name), None):
        return found
    raise NotFound(f"{FILE} has no server {name!r}.")


@lru_cache(maxsize=2)
def _parse(text: str) -> McpConfig:
    root = _lowered(json_files.load(text, file=FILE) if text.strip() else {})
    entries = root.get("mcpservers", root.get("servers", None if root else {})) if isinstance(root, dict) else None
    if not isinstance(entries, dict):
        raise InvalidFile('must look like {"mcpServers": {"NAME": {"command": "…"}}}.', file=FILE)
    return McpConfig(tuple(_server(name, entry) for name, entry in entries.items()))


def _server(name: str, written: Any) -> McpServer:
    try:
        entry = ServerSettings.model_validate(_expanded(_lowered(written)))
        if bool(entry.command) == bool(entry.url):
            raise Invalid("Give either `command` or `url`.")
        return McpServer(
            name,
            entry,
            substituted=tuple(os.environ.get(each, "") for each, _ in _VARIABLE.findall(json.dumps(written))),
        )
    except ValidationError as error:
        first = error.errors()[0]
        return McpServer(name, problem=f"{FILE}: {'.'.join(map(str, [name, *first['loc']]))}: {first['msg']}.")
    except Invalid as error:
        return McpServer(name, problem=phrase("{}: {}", f"{FILE}: {name}", error))


def _lowered(value: Any) -> Any:
    is_object = isinstance(value, Mapping)
    return {key.lower(): each for key, each in value.items() if each is not None} if is_object else value


def _expanded(value: Any) -> Any:
    """`${NAME}` and `${NAME:-default}` are read from the environment."""

    def look_up(found: re.Match[str]) -> str:
        if found[1] not in os.environ and found[2] is None:
            raise Invalid(f"The environment variable {found[1]} is not set.")
        return os.environ.get(found[1], found[2])

    if isinstance(value, dict):
        return {key: _expanded(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_expanded, value))
    return (
        _VARIABLE.sub(look_up, value)
        if isinstance(value, str)
        else json.dumps(value)
        if value in (True, False)
        else value
    )
