"""Who may open a chat socket, and what it reads and writes. The consumer only moves frames."""

import json
import uuid
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from django.conf import settings
from django.contrib.auth import get_user_model
from django.db.models import Min, Prefetch, Q
from django.http.request import split_domain_port, validate_host

from athena.api import rates
from athena.api.serializers import (
    MAX_CHAT_VALUES,
    MessageSerializer,
    as_incoming,
    describe_errors,
    field_errors,
    mentions_of,
)
from athena.core.text import has_more_values, storable
from athena.mind import ingest
from athena.mind.life import greeting
from channels_app import chats, people, tokens
from channels_app.keys import CONSOLE, MAX_ID, MAX_NAME, Key, parse_key
from channels_app.models import Attachment, Channel, Delivery, Message, Role, Token, Transport
from channels_app.tokens import Access
from personas.errors import Denied, Invalid
from personas.models import Persona

REPLAY_PAGE = 200


@dataclass(frozen=True)
class Chat:
    persona: Persona
    key: Key
    kind: str
    default_sender: str
    after: int
    access: Access


def access_of(scope: dict[str, Any], *, only_looks: bool = False) -> Access:
    """By a token, or by the console's sign-in. A read-only operator gets in only where nothing can be changed."""
    headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
    secret = headers.get("authorization", "").partition(" ")[2].strip() or _query(scope).get("token")
    _check_origin(headers, is_required=not secret)
    access = tokens.access_for(secret) if secret else _console_access(scope, only_looks=only_looks)
    if access is None:
        raise Denied("Give a valid token, or sign in to the console.")
    return access


def asked_after(scope: dict[str, Any]) -> int | None:
    after = _query(scope).get("after")
    if after is not None and not (after.isascii() and after.isdigit() and len(after) < 19):
        raise Invalid("Must be the `seq` of the last frame received.", field="after")
    return None if after is None else int(after)


def open_chat(scope: dict[str, Any]) -> Chat:
    access, route = access_of(scope), scope["url_route"]["kwargs"]
    rates.spend(access)
    key = _key(access, route["channel"])
    persona = access.reach(route["slug"], key)
    channel = chats.find_channel(persona, key)
    kind = channel.kind if channel else _query(scope).get("kind", Channel.Kind.PRIVATE)
    if kind not in Channel.Kind:
        raise Invalid("Must be group or private.", field="kind")
    if access.user and kind != Channel.Kind.PRIVATE:
        raise Denied("This token reaches only the private chats of its own user.")

    operator = Key(CONSOLE, access.name)
    if access.is_signed_in and key.platform == CONSOLE and people.find_identity(persona.pk, operator) is None:
        people.set_role(persona=persona, key=operator, role=Role.OWNER)
    default_sender = access.user or (key.id if kind == Channel.Kind.PRIVATE else access.name)
    if channel is None and (number := _query(scope).get("greeting", "0")).isdecimal() and len(number) < 5:
        user = storable(_query(scope).get("name", default_sender))[:MAX_NAME]
        greeting.greet(persona=persona, key=key, kind=kind, user=user, number=int(number))
    return Chat(persona, key, kind, default_sender, _start(channel, asked_after(scope)), access)


def check_again(scope: dict[str, Any], chat: Chat) -> None:
    """The token may have been revoked since, or someone else may have joined a user's chat."""
    if (access := access_of(scope)).user:
        access.reach(chat.persona.slug, chat.key)


def post(chat: Chat, frame: Any) -> dict[str, Any]:
    """Store one frame from the client, and return its acknowledgement."""
    if not isinstance(frame, dict) or frame.get("type", "message") != "message":
        raise Invalid('Send a JSON object such as {"type": "message", "text": "Hello"}.', field="type")
    serializer = MessageSerializer(data={"id": uuid.uuid4().hex, "sender": {"id": chat.default_sender}} | frame)
    if not serializer.is_valid():
        raise Invalid(describe_errors(field_errors(serializer.errors)))
    incoming = as_incoming(serializer.validated_data, channel=chat.key, kind=chat.kind, transport=Transport.SOCKET)
    chat.access.check_speaker(incoming.sender_id)
    _, is_new = ingest.receive(chat.persona, incoming)
    return {"type": "ack", "id": incoming.id, "duplicate": not is_new}


def messages_after(chat: Chat, position: int) -> list[Message]:
    messages = Message.objects.filter(
        channel__persona=chat.persona, channel__platform=chat.key.platform, channel__external_id=chat.key.id
    )
    messages = messages.exclude(delivery__state=Delivery.State.CANCELLED)
    messages = messages.select_related("sender", "reply_to", "delivery").prefetch_related(
        Prefetch("attachments", Attachment.objects.defer("content"))
    )
    return list(messages.filter(position__gt=position).order_by("position")[:REPLAY_PAGE])


def id_in(raw: bytes) -> str | None:
    """Of a frame that was refused, if that much can be read."""
    with suppress(ValueError, RecursionError, LookupError, TypeError):
        if not has_more_values(text := raw.decode(), MAX_CHAT_VALUES):
            return storable(json.loads(text)["id"][:MAX_ID])
    return None


def last_position(chat: Chat) -> int:
    channel = chats.find_channel(chat.persona, chat.key)
    return channel.last_position if channel else 0


def frame_for(message: Message) -> dict[str, Any]:
    delivery = getattr(message, "delivery", None)
    quoted = message.reply_to if message.sender or (delivery and delivery.quotes) else None
    return {
        "type": "message" if message.act in ("", Message.Act.COMMAND) else message.act,
        "seq": message.position,
        "id": message.external_id,
        "from_persona": message.is_hers,
        "sender": {"id": message.sender.external_id if message.sender else None, "name": message.sender_name},
        "text": message.text,
        "reply_to": quoted and quoted.external_id,
        "mentions": mentions_of(message),
        "pause": delivery.pause if delivery else 0,
        "time": message.time.isoformat(),
        "attachments": [
            {"id": each.pk, "kind": each.kind, "media_type": each.media_type, "note": each.note}
            for each in message.attachments.all()
        ],
    }


def _check_origin(headers: dict[str, str], *, is_required: bool) -> None:
    """Any site can open a socket from a visitor's browser, cookies included. Programs send no Origin."""
    origin, host = headers.get("origin"), headers.get("host", "")
    if origin in settings.CSRF_TRUSTED_ORIGINS or (origin is None and not is_required):
        return
    is_our_host = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    if not (is_our_host and urlsplit(origin or "").netloc == host):
        raise Denied("This origin is not in ATHENA_ALLOWED_ORIGINS.")


def _query(scope: dict[str, Any]) -> dict[str, str]:
    return dict(parse_qsl(scope["query_string"].decode("latin-1")))


def _console_access(scope: dict[str, Any], *, only_looks: bool) -> Access | None:
    """Read afresh, since a socket can outlast a sign-in, and an account's rights."""
    user, session = scope["user"], scope["session"]
    operators = get_user_model().objects.filter(Q(is_staff=True) if only_looks else Q(is_superuser=True))
    if not (operators.filter(pk=user.pk, is_active=True).exists() and session.exists(session.session_key)):
        return None
    return Access(user.get_username(), Token.Scope.OPERATOR, is_signed_in=True)


def _key(access: Access, written: str) -> Key:
    is_someone_elses = access.scope == Token.Scope.CLIENT and not written.startswith(f"{access.platform}:")
    if is_someone_elses or ":" not in written:
        written = f"{access.platform or CONSOLE}:{written}"
    return parse_key(written, field="channel")


def _start(channel: Channel | None, after: int | None) -> int:
    """Where the client says that it stopped, else just before the first reply that no socket has shown."""
    if channel is None:
        return 0
    if after is not None:
        return min(after, channel.last_position)
    unseen = channel.messages.filter(delivery__state=Delivery.State.WAITING, delivery__transport=Transport.SOCKET)
    return int(unseen.aggregate(first=Min("position", default=channel.last_position + 1))["first"]) - 1
