"""The routes that adapters call: messages, members, stimuli and the outbox."""

import base64
import threading
from typing import Any

from django.db.models import prefetch_related_objects
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from athena.api.access import ADAPTERS, access_of
from athena.api.gate import CALLER_LEFT
from athena.api.parsers import validated
from athena.api.serializers import (
    KeyField,
    ListField,
    MentionSerializer,
    MessageSerializer,
    Serializer,
    TimeField,
    as_incoming,
    id_field,
    mentions_of,
    text_field,
)
from athena.core import table_cache
from athena.mind import ingest, stimuli
from athena.mind.life import silences
from athena.mind.models import Attention
from channels_app import chats, outbox, people
from channels_app.connections.replies import GESTURES
from channels_app.models import Attachment, Channel, Delivery
from personas.errors import Invalid

MAX_WAIT = 120
MAX_MEMBERS = 5000


class InChannel(Serializer):
    persona = serializers.CharField(help_text="Her slug.")
    channel = KeyField()


class PostedMessage(InChannel, MessageSerializer):
    kind = serializers.ChoiceField(Channel.Kind.values)


class AttentionSerializer(serializers.ModelSerializer[Attention]):
    class Meta:
        model = Attention
        fields = ["wake", "score", "reasons"]


class StoredMessage(Serializer):
    id = serializers.CharField()
    attention = AttentionSerializer()


class Messages(APIView):
    scopes = ADAPTERS

    @table_cache.in_use()
    def dispatch(self, *arguments: Any, **options: Any) -> Any:
        return super().dispatch(*arguments, **options)

    @extend_schema(request=PostedMessage, responses={201: StoredMessage, 200: StoredMessage})
    def post(self, request: Request) -> Response:
        """Store a message. An id that the channel has seen before gets 200 and changes nothing."""
        data = validated(PostedMessage, request.data)
        persona = access_of(request).reach(data["persona"], data["channel"])
        message, is_new = ingest.receive(persona, as_incoming(data, channel=data["channel"], kind=data["kind"]))
        attention = getattr(message, "attention", Attention(wake=False, score=0.0, reasons=["already known"]))
        decision = {name: getattr(attention, name) for name in AttentionSerializer.Meta.fields}
        return Response({"id": data["id"], "attention": decision}, 201 if is_new else 200)


class MemberChange(InChannel):
    joined = ListField(child=id_field(), default=list, max_length=MAX_MEMBERS)
    left = ListField(child=id_field(), default=list, max_length=MAX_MEMBERS)
    muted_until = TimeField(required=False, allow_null=True, help_text="The group has muted her. Null ends that.")


class MemberCount(Serializer):
    channel = serializers.CharField()
    members = serializers.IntegerField()


class Members(APIView):
    scopes = ADAPTERS

    @extend_schema(request=MemberChange, responses=MemberCount)
    def post(self, request: Request) -> Response:
        """Say who joined or left a group. Membership decides where she may repeat what was said in it."""
        data = validated(MemberChange, request.data)
        persona = access_of(request).reach(data["persona"], data["channel"])
        channel = people.change_members(persona=persona, key=data["channel"], joined=data["joined"], left=data["left"])
        if "muted_until" in data:
            silences.note_mute(channel, data["muted_until"])
        return Response({"channel": str(channel.key), "members": channel.memberships.count()})


class PostedStimulus(Serializer):
    persona = serializers.CharField(help_text="Her slug.")
    kind = serializers.RegexField(r"^\w[\w.:-]*\Z", max_length=64, help_text="Any word, such as `doorbell`.")
    text = text_field()
    channel = KeyField(required=False, allow_null=True)
    data = serializers.JSONField(required=False, allow_null=True)  # type: ignore[assignment]


class StoredStimulus(Serializer):
    id = serializers.IntegerField()


class Stimuli(APIView):
    scopes = ADAPTERS

    @extend_schema(request=PostedStimulus, responses={201: StoredStimulus})
    def post(self, request: Request) -> Response:
        """Tell her that something happened, in a channel or in none."""
        data, access = validated(PostedStimulus, request.data), access_of(request)
        key = data.get("channel")
        persona = access.reach(data["persona"], key) if key else access.get_persona(data["persona"])
        channel = chats.get_channel(persona, key) if key else None
        stimulus = stimuli.raise_event(
            persona_id=persona.pk, channel=channel, kind=data["kind"], text=data["text"], data=data.get("data")
        )
        return Response({"id": stimulus.pk}, 201)


class OutboxQuery(Serializer):
    platform = serializers.CharField(required=False, help_text="The default is the token's own.")
    wait = serializers.FloatField(default=0, min_value=0, help_text=f"Seconds to wait, at most {MAX_WAIT}.")


class SentAttachment(Serializer):
    kind = serializers.CharField()
    media_type = serializers.CharField()
    content = serializers.SerializerMethodField(help_text="In base64.")

    def get_content(self, attachment: Attachment) -> str:
        return base64.b64encode(attachment.content or b"").decode()


class DeliverySerializer(serializers.ModelSerializer[Delivery]):
    persona = serializers.CharField(source="message.channel.persona.slug")
    channel = serializers.CharField(source="message.channel.key")
    kind = serializers.CharField(source="message.channel.kind")
    text = serializers.CharField(source="message.text")

    class Meta:
        model = Delivery
        fields = ["id", "persona", "channel", "kind", "text", "state"]


class ClaimedDelivery(DeliverySerializer):
    type = serializers.SerializerMethodField(help_text="message, react, poke or withdraw.")
    reply_to = serializers.SerializerMethodField(help_text="The message to quote, react to or withdraw.")
    mentions = serializers.SerializerMethodField()
    attachments = SentAttachment(source="message.attachments", many=True)

    class Meta(DeliverySerializer.Meta):
        fields = [*DeliverySerializer.Meta.fields, "type", "reply_to", "mentions", "attachments", "pause"]

    def get_type(self, delivery: Delivery) -> str:
        return delivery.message.act if delivery.message.act in GESTURES else "message"

    def get_reply_to(self, delivery: Delivery) -> str | None:
        return delivery.message.reply_to.external_id if delivery.quotes and delivery.message.reply_to else None

    @extend_schema_field(MentionSerializer(many=True))
    def get_mentions(self, delivery: Delivery) -> list[dict[str, str]]:
        return mentions_of(delivery.message)


class ClaimedDeliveries(Serializer):
    results = ClaimedDelivery(many=True)
    typing = InChannel(many=True, required=False, help_text="Where she has just begun to type.")


class Outbox(APIView):
    scopes = ADAPTERS
    http_method_names = ["get", "options"]  # a HEAD would claim deliveries and throw them away

    @extend_schema(parameters=[OutboxQuery], responses=ClaimedDeliveries)
    def get(self, request: Request) -> Response:
        """Claim waiting deliveries, oldest first. Each is handed out once; post its receipt after sending it."""
        query, access = validated(OutboxQuery, request.query_params), access_of(request)
        platform = query.get("platform") or access.platform
        if not platform:
            raise Invalid("This field is required.", field="platform")
        access.check_platform(platform)
        scope: dict[str, Any] = getattr(request, "scope", {})
        deliveries, typing = outbox.wait_and_claim(
            platform=platform,
            persona_id=access.persona.pk if access.persona else None,
            seconds=min(MAX_WAIT, query["wait"]),
            caller_left=scope.get(CALLER_LEFT, threading.Event()).is_set,
        )
        prefetch_related_objects(deliveries, "message__attachments")
        places = {"typing": [{"persona": each.slug, "channel": f"{platform}:{each.chat}"} for each in typing]}
        answer = ClaimedDeliveries({"results": deliveries} | (places if typing else {}))
        return Response(answer.data, headers={"Cache-Control": "no-store"})


class PostedReceipt(Serializer):
    status = serializers.ChoiceField(["delivered", "failed", "unknown"])
    message_id = id_field(default="", allow_blank=True, help_text="The platform's id, so that quotes of it wake her.")
    detail = serializers.CharField(default="", allow_blank=True, max_length=1000, help_text="Why it failed.")


class Receipt(APIView):
    scopes = ADAPTERS

    @extend_schema(request=PostedReceipt, responses=DeliverySerializer)
    def post(self, request: Request, id: str) -> Response:
        """Report what became of a delivery. A late receipt still counts."""
        data = validated(PostedReceipt, request.data)
        return Response(
            DeliverySerializer(outbox.record_receipt(access=access_of(request), delivery_id=id, **data)).data
        )
