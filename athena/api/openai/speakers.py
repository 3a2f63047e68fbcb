"""Who is speaking in a request, as far as its token and its client say."""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import unquote

from athena.api.openai.requests import Asked
from athena.core.text import parse_json, storable
from channels_app.keys import CONSOLE, Key, parse_key
from channels_app.tokens import Access
from personas.errors import Invalid
from personas.formats.json_files import Loose

NAMELESS, ONLY_USER, CONVERSATION = "User", "default", "conversation/"
# A placeholder that the front end did not fill in is the same for all its users.
_UNFILLED = re.compile(r"\{\{.*\}\}|\$\{.*\}")
_TEMPORARY_CHAT = "local"  # Open WebUI's id for everyone's


@dataclass(frozen=True)
class Speaker:
    place: str  # what the keys of this token's chats start with
    key: Key | None  # the person, and their first chat. None: only the conversation itself can tell
    name: str
    conversation: str = ""  # the client's own id for it

    @property
    def is_nameless(self) -> bool:
        """Nothing is known of them but the conversation, so they have no other."""
        return self.key is None or str(self.key) == self.place + CONVERSATION + self.conversation


def speaker_of(access: Access, asked: Asked, headers: Mapping[str, str]) -> Speaker:
    # An operator's token has no platform, and must not pose as anyone on one.
    place = f"{access.platform}:" if access.platform else f"{CONSOLE}:v1/{access.name}/"
    account, name = _open_webui_account(headers)
    # Where they differ, one may be shared, as a gateway's `user` is, or an account that serves an app.
    user = "/".join(dict.fromkeys(filter(None, map(_filled, (account, asked.user))))) or access.user
    access.check_speaker(user)
    chat = _filled(headers.get("X-OpenWebUI-Chat-Id", ""))
    chat = "" if chat == _TEMPORARY_CHAT else chat
    id = user or (ONLY_USER if access.is_personal else chat and CONVERSATION + chat)
    key = parse_key(place + id, field="user") if id else None
    return Speaker(place, key, storable(_filled(name))[:200] or user or NAMELESS, chat)


def _open_webui_account(headers: Mapping[str, str]) -> tuple[str, str]:
    """Its id and name. A signature is not checked: the token's holder may name any user in any case."""
    if not (signed := headers.get("X-OpenWebUI-User-Jwt")):
        return headers.get("X-OpenWebUI-User-Id", ""), unquote(headers.get("X-OpenWebUI-User-Name", ""))
    try:
        claims = Loose(parse_json(base64.urlsafe_b64decode(signed.split(".")[1] + "==")), "X-OpenWebUI-User-Jwt")
    except (ValueError, IndexError, Invalid):
        raise Invalid("X-OpenWebUI-User-Jwt is not a JSON web token.") from None
    return claims["sub"].text(), claims["name"].text()


def _filled(value: str) -> str:
    return "" if _UNFILLED.fullmatch(value.strip()) else value.strip()
