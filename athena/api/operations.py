"""Work that answers with a receipt: importing history, forgetting, consolidating."""

from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from athena.api.access import access_of, within_reach
from athena.api.adapters import InChannel
from athena.api.parsers import NewestFirst, validated
from athena.api.schema import BY_PERSONA
from athena.api.serializers import KeyField, ListField, Serializer, TimeField, id_field, text_field
from athena.upkeep import operation_kinds, operations
from athena.upkeep.models import Operation
from channels_app import chats
from channels_app.models import Channel
from memory.forgetting import service as forgetting
from memory.forgetting.targets import Target, start_plan
from personas.models import Persona

MAX_HISTORY = 100_000
MAX_FORGOTTEN = 10_000


class OperationReceipt(Serializer):
    operation = serializers.UUIDField()


def _accepted(persona: Persona, kind: str, request: dict[str, Any]) -> Response:
    return Response({"operation": operations.start(persona, kind, request).pk}, 202)


class PastMessage(Serializer):
    id = id_field()
    speaker = id_field(help_text="Both the sender's id and their name.")
    time = TimeField()
    text = text_field()
    from_persona = serializers.BooleanField(default=False, help_text="She said it herself.")


class PostedHistory(InChannel):
    kind = serializers.ChoiceField(Channel.Kind.values)
    messages = ListField(child=PastMessage(), max_length=MAX_HISTORY)


class History(APIView):
    @extend_schema(request=PostedHistory, responses={202: OperationReceipt})
    def post(self, request: Request) -> Response:
        """Import past messages. They cause no reply and no model call; ids that she knows or forgot are skipped."""
        data = validated(PostedHistory, request.data)
        persona = access_of(request).reach(data["persona"], data["channel"])
        chats.check_kind(chats.find_channel(persona, data["channel"]), data["kind"])
        messages = [each | {"time": each["time"].isoformat()} for each in data["messages"]]
        return _accepted(
            persona,
            operation_kinds.HISTORY,
            {"channel": str(data["channel"]), "kind": data["kind"], "messages": messages},
        )


class ForgetRequest(Serializer):
    persona = serializers.CharField(help_text="Her slug.")
    channel = KeyField(required=False)
    messages = ListField(child=id_field(), required=False, allow_empty=False, max_length=MAX_FORGOTTEN)
    whole_channel = serializers.BooleanField(default=False)
    person = KeyField(required=False)
    memories = ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**62), required=False, max_length=MAX_FORGOTTEN
    )


def _target(request: Request) -> tuple[Persona, Target]:
    data = validated(ForgetRequest, request.data)
    persona = access_of(request).get_persona(data.pop("persona"))
    return persona, Target(**data | {name: str(data[name]) for name in ("channel", "person") if name in data})


class Forget(APIView):
    @extend_schema(request=ForgetRequest, responses={202: OperationReceipt})
    def post(self, request: Request) -> Response:
        """Forget some messages, a whole channel, a person or some memories, and all that was made from them."""
        persona, target = _target(request)
        start_plan(persona, target)  # refuses a bad request now, and not later in the receipt
        return _accepted(persona, operation_kinds.FORGET, asdict(target))


class ForgetPreview(APIView):
    @extend_schema(request=ForgetRequest, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request) -> Response:
        """What the same request to `forget/` would erase. Nothing changes."""
        return Response(forgetting.describe(forgetting.preview(*_target(request))))


class ConsolidateRequest(InChannel):
    passes = serializers.IntegerField(default=1, min_value=1, max_value=10_000, help_text="At most so many increments.")
    history = serializers.BooleanField(default=False, help_text="Her imported history, instead of the live talk.")


class Consolidate(APIView):
    @extend_schema(request=ConsolidateRequest, responses={202: OperationReceipt})
    def post(self, request: Request) -> Response:
        """Have her think back over a channel now. With nothing new, no model is called."""
        data = validated(ConsolidateRequest, request.data)
        persona = access_of(request).reach(data["persona"], data["channel"])
        channel = chats.get_channel(persona, data["channel"])
        return _accepted(
            persona,
            operation_kinds.CONSOLIDATE,
            {"channel": str(channel.key), "passes": data["passes"], "history": data["history"]},
        )


class OperationSerializer(serializers.ModelSerializer[Operation]):
    persona = serializers.CharField(source="persona.slug")

    class Meta:
        model = Operation
        fields = ["id", "persona", "kind", "state", "progress", "result", "error", "created_at"]


class _ByTime(NewestFirst):
    ordering = "-created_at"


@extend_schema_view(list=extend_schema(parameters=[BY_PERSONA]))
class Operations(viewsets.ReadOnlyModelViewSet[Operation]):
    queryset = Operation.objects.select_related("persona").defer("request")
    serializer_class = OperationSerializer
    pagination_class = _ByTime

    def get_queryset(self) -> QuerySet[Operation]:
        return within_reach(self.request, super().get_queryset())
