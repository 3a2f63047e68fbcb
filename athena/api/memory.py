"""Recall, and every layer of her memory."""

from dataclasses import asdict
from typing import Any

from django.db.models import Prefetch, QuerySet
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field, extend_schema_view
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from athena.api.access import access_of, within_reach
from athena.api.adapters import InChannel
from athena.api.parsers import validated
from athena.api.schema import BY_PERSONA
from athena.api.serializers import KeyField, ListField, Serializer
from channels_app import chats
from channels_app.keys import MAX_TEXT, parse_key
from channels_app.models import Message
from memory import store
from memory.audience import audience_in, same_audience
from memory.consolidation import capacity
from memory.corrections import add_memories
from memory.models import Memory
from memory.recall import Hit, recall
from memory.search import vectors
from memory.search.candidates import Limits
from memory.search.index import MESSAGE
from memory.search.request import Search
from personas.config import options_for

MAX_RESULTS = 200


class RecallRequest(InChannel):
    query = serializers.CharField(max_length=MAX_TEXT, allow_blank=True)
    limit = serializers.IntegerField(default=10, min_value=1, max_value=MAX_RESULTS)
    kinds = ListField(child=serializers.ChoiceField([MESSAGE, *Memory.Kind.values]), default=list)


class HitSerializer(Serializer):
    kind = serializers.CharField()
    text = serializers.CharField()
    score = serializers.FloatField()
    sources = ListField(child=serializers.CharField(), help_text="The platform's ids of messages.")
    channel = serializers.CharField(allow_null=True, help_text="Where it was learned.")
    speaker = serializers.CharField(allow_null=True)
    time = serializers.DateTimeField()
    memory = serializers.IntegerField(allow_null=True)


class Hits(Serializer):
    results = HitSerializer(many=True)


def _described(hit: Hit) -> dict[str, Any]:
    item = hit.item
    shared = {
        "kind": hit.kind,
        "text": item.wording if isinstance(item, Message) else item.text,
        "score": hit.score,
        "channel": item.channel and item.channel.key,
    }
    if isinstance(item, Message):
        return shared | {"sources": [item.external_id], "speaker": item.sender_name, "time": item.time, "memory": None}
    sources = list(item.sources.order_by("pk").values_list("external_id", flat=True))
    return shared | {"sources": sources, "speaker": None, "time": item.happened_at, "memory": item.pk}


class Recall(APIView):
    @extend_schema(request=RecallRequest, responses=Hits)
    def post(self, request: Request) -> Response:
        """The best that may be shown in a channel, ranked as for a turn. An unknown channel sees what is open."""
        data = validated(RecallRequest, request.data)
        persona = access_of(request).reach(data["persona"], data["channel"])
        channel = chats.find_channel(persona, data["channel"])
        now = timezone.now().astimezone(chats.zone_of(channel, options_for(persona.pk)))
        limits = Limits(kinds=data["kinds"], wanted=data["limit"])
        audience = audience_in(persona.pk, channel, key=str(data["channel"]))
        hits = recall(Search(persona, audience, data["query"], now, limits=limits))
        return Response(Hits({"results": map(_described, hits)}).data)


class SourceSerializer(serializers.ModelSerializer[Message]):
    id = serializers.CharField(source="external_id")
    channel = serializers.CharField(source="channel.key")

    class Meta:
        model = Message
        fields = ["id", "channel"]


class MemorySerializer(serializers.ModelSerializer[Memory]):
    persona = serializers.CharField(source="persona.slug")
    channel = serializers.CharField(source="channel.key", allow_null=True, default=None)
    sources = SourceSerializer(many=True)
    layer = serializers.SerializerMethodField(help_text="The fields of its kind.")

    class Meta:
        model = Memory
        fields = [
            "id",
            "persona",
            "kind",
            "text",
            "layer",
            "channel",
            "person",
            "is_authored",
            "happened_at",
            "sources",
        ]

    @extend_schema_field(OpenApiTypes.OBJECT)
    def get_layer(self, memory: Memory) -> dict[str, Any]:
        return store.fields_of_its_layer(memory)


class NewMemories(Serializer):
    persona = serializers.CharField(help_text="Her slug.")
    channel = KeyField(required=False, allow_null=True)
    changes = serializers.JSONField(help_text="Lists of episodes, facts, relationships, ties, deep and habits; let_go.")


class MemoryList(Serializer):
    results = MemorySerializer(many=True)


class StatusQuery(Serializer):
    persona = serializers.CharField(help_text="Her slug.")
    channel = KeyField(required=False)


_SHOWN_IN = OpenApiParameter("channel", description="With `persona`: only what may be shown in this channel.")


class MemoryFilter(Serializer):
    kind = serializers.ChoiceField(Memory.Kind.values, required=False)
    person = serializers.IntegerField(required=False)


@extend_schema_view(list=extend_schema(parameters=[BY_PERSONA, MemoryFilter, _SHOWN_IN]))
class Memories(viewsets.ReadOnlyModelViewSet[Memory]):
    queryset = Memory.objects.select_related("persona")
    serializer_class = MemorySerializer

    def get_queryset(self) -> QuerySet[Memory]:
        query = self.request.query_params
        memories = within_reach(self.request, super().get_queryset()).filter(**validated(MemoryFilter, query))
        if "channel" in query:
            persona = access_of(self.request).get_persona(query.get("persona", ""))
            channel = chats.find_channel(persona, parse_key(query["channel"], field="channel"))
            memories = audience_in(persona.pk, channel).narrow(memories)
        sources = Prefetch("sources", Message.objects.select_related("channel").order_by("pk"))
        return store.with_layers(memories).prefetch_related(sources)

    @extend_schema(request=NewMemories, responses={201: MemoryList})
    def create(self, request: Request) -> Response:
        """Add, correct or drop memories, in the form that her consolidation takes. With no channel they are open."""
        data = validated(NewMemories, request.data)
        persona = access_of(request).get_persona(data["persona"])
        channel = chats.get_channel(persona, data["channel"]) if data.get("channel") else None
        kept = [memory.pk for memory in add_memories(persona, channel, data["changes"])]
        return Response(MemoryList({"results": self.get_queryset().filter(pk__in=kept).order_by("pk")}).data, 201)

    @extend_schema(parameters=[StatusQuery], responses=OpenApiTypes.OBJECT)
    @action(detail=False)
    def status(self, request: Request) -> Response:
        """How far embedding has got and, for a channel, how full its audience's stores are."""
        query = validated(StatusQuery, request.query_params)
        persona = access_of(request).get_persona(query["persona"])
        peers = same_audience(chats.get_channel(persona, query["channel"])).channel_ids if "channel" in query else []
        stores = capacity.stores(persona.pk, peers, options_for(persona.pk))
        return Response({"vectors": vectors.progress(persona.pk), "stores": [asdict(each) for each in stores]})
