"""What a message must look like, whether it comes over REST or a socket."""

import base64
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from rest_framework import serializers

from channels_app import media
from channels_app.connections.abilities import DECLARABLE
from channels_app.inbox import Incoming
from channels_app.keys import MAX_ID, MAX_NAME, MAX_TEXT, Key, parse_key
from channels_app.models import Attachment, Membership, Message, Transport
from personas.errors import Invalid

MAX_TOPIC = 5_000
MAX_CHAT_VALUES = 100_000  # in the JSON of a frame, or of a request to /v1
MAX_ERRORS = 100
ACTS = ["poke", "react", "join", "leave", "mute", "unmute"]
Serializer = serializers.Serializer[Any]


def id_field(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=MAX_ID, trim_whitespace=False, **options)


def text_field(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=MAX_TEXT, allow_blank=True, trim_whitespace=False, **options)


class ListField(serializers.ListField):
    """DRF's own reads every item, and words every error, before it looks at the length."""

    def run_child_validation(self, data: list[Any]) -> list[Any]:
        if self.max_length is not None and len(data) > self.max_length:
            self.fail("max_length", max_length=self.max_length)
        return list(_each_checked(self.child, enumerate(data)).values())


class DictField(serializers.DictField):
    def run_child_validation(self, data: Mapping[str, Any]) -> dict[str, Any]:
        return _each_checked(self.child, data.items())


def _each_checked(child: Any, items: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    values, errors = {}, {}
    for key, item in items:
        try:
            values[key] = child.run_validation(item)
        except serializers.ValidationError as error:
            errors[key] = error.detail
            if len(errors) == MAX_ERRORS:
                break
    if errors:
        raise serializers.ValidationError(errors)
    return values


class KeyField(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(help_text="platform:id", trim_whitespace=False, **options)

    def to_internal_value(self, data: Any) -> Key:  # type: ignore[override]
        try:
            return parse_key(super().to_internal_value(data), field="")
        except Invalid as error:
            raise serializers.ValidationError(error.cause) from None


class TimeField(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> datetime:
        moment = super().to_internal_value(value)
        if not 1000 <= moment.astimezone(UTC).year <= 9000:  # leaves room for date arithmetic in any zone
            raise serializers.ValidationError("The year must be between 1000 and 9000.")
        return moment


class SenderSerializer(Serializer):
    id = id_field()
    name = serializers.CharField(max_length=MAX_NAME, allow_blank=True, allow_null=True, default="")
    bot = serializers.BooleanField(allow_null=True, default=False)
    rank = serializers.ChoiceField(Membership.Rank.values, allow_null=True, default=None, help_text="In this group.")


class MentionSerializer(Serializer):
    id = id_field()
    name = serializers.CharField(max_length=MAX_NAME, allow_blank=True, default="")


class Base64Field(serializers.CharField):
    def to_internal_value(self, data: Any) -> bytes:  # type: ignore[override]
        try:
            return base64.b64decode(super().to_internal_value(data), validate=True)
        except ValueError:
            raise serializers.ValidationError("Must be base64.") from None

    def run_validators(self, value: Any) -> None:
        """Those of text would refuse a NUL byte."""


class PostedAttachment(Serializer):
    kind = serializers.ChoiceField(Attachment.Kind.values)
    content = Base64Field(required=False, help_text="In base64, for an image, a sticker or a voice message.")
    note = serializers.CharField(
        max_length=media.MAX_NOTE,
        allow_blank=True,
        default="",
        help_text="A sticker's meaning, a file's name, a card's title and address, or a forwarded log's lines.",
    )

    def validate(self, attrs: dict[str, Any]) -> Attachment:
        attachment = Attachment(kind=attrs["kind"], note=attrs["note"])
        if "content" not in attrs and not attachment.note:
            raise serializers.ValidationError({"content": "Give this, or a `note`."})
        if "content" in attrs and attachment.kind not in (*Attachment.PICTURES, Attachment.Kind.VOICE):
            raise serializers.ValidationError({"content": f"A {attachment.kind} takes only a `note`."})
        try:
            return media.receive(attachment, attrs["content"]) if "content" in attrs else attachment
        except Invalid as error:
            raise serializers.ValidationError({"content": error.cause}) from None


class MessageSerializer(Serializer):
    id = id_field(help_text="The platform's id for the message.")
    sender = SenderSerializer()
    text = text_field()
    time = TimeField(required=False, allow_null=True, help_text="ISO 8601. With no zone it is UTC.")
    reply_to = id_field(required=False, allow_null=True, allow_blank=True)
    mentions_persona = serializers.BooleanField(allow_null=True, default=False)
    channel_name = serializers.CharField(max_length=MAX_NAME, required=False, allow_null=True, allow_blank=True)
    channel_topic = serializers.CharField(max_length=MAX_TOPIC, required=False, allow_null=True, allow_blank=True)
    attachments = ListField(child=PostedAttachment(), max_length=4, required=False)
    mentions = ListField(
        child=MentionSerializer(), max_length=100, required=False, help_text="The others whom it mentions or acts on."
    )
    act = serializers.ChoiceField(ACTS, required=False, help_text="For something that was done rather than said.")
    edited = serializers.BooleanField(required=False, help_text="`text` replaces that of the message with this id.")
    abilities = ListField(
        child=serializers.ChoiceField(list(map(str, DECLARABLE))),
        max_length=len(DECLARABLE),
        required=False,
        help_text="What you can deliver in this chat besides text. It holds until you give it again.",
    )


def as_incoming(data: dict[str, Any], *, channel: Key, kind: str, transport: str = Transport.OUTBOX) -> Incoming:
    return Incoming(
        channel=channel,
        kind=kind,
        id=data["id"],
        sender_id=data["sender"]["id"],
        sender_name=data["sender"]["name"] or "",
        sender_is_bot=bool(data["sender"]["bot"]),
        text=data["text"],
        time=data.get("time"),
        reply_to=data.get("reply_to"),
        mentions_persona=bool(data["mentions_persona"]),
        channel_name=data.get("channel_name"),
        channel_topic=data.get("channel_topic"),
        transport=transport,
        attachments=data.get("attachments", ()),
        sender_rank=data["sender"]["rank"],
        mentions={each["id"]: each["name"] for each in data.get("mentions", ())},
        act=data.get("act", ""),
        abilities=data.get("abilities"),
        is_an_edit=data.get("edited", False),
    )


def mentions_of(message: Message) -> list[dict[str, str]]:
    return [{"id": person, "name": name} for person, name in message.mentions.items()]


def field_errors(detail: Any, path: str = "") -> dict[str, str]:
    """DRF's nested errors as {"sender.id": "This field is required."}."""
    if isinstance(detail, list) and all(isinstance(item, str) for item in detail):
        return {path or "body": " ".join(detail)}
    if not isinstance(detail, dict | list):
        return {path or "body": str(detail)}
    flat: dict[str, str] = {}
    for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        if inner:
            flat |= field_errors(inner, path if key == "non_field_errors" else f"{path}.{key}".lstrip("."))
    return flat


def describe_errors(fields: dict[str, str]) -> str:
    return " ".join(f"{field}: {cause}" for field, cause in list(fields.items())[:10])
