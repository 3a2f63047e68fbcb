"""Traces, and the calls that wait for a yes."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field, extend_schema_view
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from athena.api.access import access_of, within_reach
from athena.api.adapters import AttentionSerializer
from athena.api.schema import BY_PERSONA
from athena.api.serializers import Serializer
from athena.llm.models import ModelCall
from athena.mind.consent import confirmation_answers
from athena.mind.models import Step, Stimulus, ToolCall, Turn
from athena.mind.traces import trace_store
from athena.mind.turn import retries
from athena.safety.models import Confirmation
from channels_app.keys import parse_key
from channels_app.models import Delivery


class StimulusSerializer(serializers.ModelSerializer[Stimulus]):
    message = serializers.CharField(source="message.external_id", allow_null=True, default=None)
    sender = serializers.CharField(source="message.sender_name", allow_null=True, default=None)
    text = serializers.CharField(source="wording")
    attention = AttentionSerializer(source="message.attention", allow_null=True, default=None)

    class Meta:
        model = Stimulus
        fields = ["id", "kind", "message", "sender", "text", "data", "attention", "created_at"]


class SectionSerializer(Serializer):
    message = serializers.CharField()
    section = serializers.CharField()
    text = serializers.CharField()
    tokens = serializers.IntegerField(help_text="Estimated.")


class ModelCallSerializer(serializers.ModelSerializer[ModelCall]):
    class Meta:
        model = ModelCall
        exclude = ["id", "persona", "channel", "payer", "is_for_an_owner"]


class StepSerializer(serializers.ModelSerializer[Step]):
    call = ModelCallSerializer()
    prompt = serializers.SerializerMethodField()

    class Meta:
        model = Step
        fields = ["id", "call", "prompt", "reasoning", "text", "finish_reason"]

    @extend_schema_field(SectionSerializer(many=True))
    def get_prompt(self, step: Step) -> Any:
        return SectionSerializer(trace_store.sections_of(step), many=True).data


class DeliveryStateSerializer(serializers.ModelSerializer[Delivery]):
    class Meta:
        model = Delivery
        fields = ["id", "state", "detail"]


class ToolCallSerializer(serializers.ModelSerializer[ToolCall]):
    deliveries = DeliveryStateSerializer(many=True)

    class Meta:
        model = ToolCall
        exclude = ["turn"]


class TurnSerializer(serializers.ModelSerializer[Turn]):
    persona = serializers.CharField(source="persona.slug")
    channel = serializers.CharField(source="channel.key", allow_null=True, default=None)
    seconds = serializers.FloatField(allow_null=True)
    stimuli = StimulusSerializer(many=True)
    steps = StepSerializer(many=True)
    tool_calls = ToolCallSerializer(many=True)
    is_pruned = serializers.SerializerMethodField(help_text="Its trace is no longer kept, because of its age.")

    class Meta:
        model = Turn
        fields = ["id", "persona", "channel", "role", "state", "error", "started_at", "finished_at", "seconds"]
        fields += ["is_scrubbed", "is_pruned", "is_delegated", "stimuli", "steps", "tool_calls"]

    def get_is_pruned(self, turn: Turn) -> bool:
        return hasattr(turn, "pruned")


@extend_schema_view(list=extend_schema(parameters=[BY_PERSONA, OpenApiParameter("channel"), OpenApiParameter("state")]))
class Turns(viewsets.ReadOnlyModelViewSet[Turn]):
    """Traces, newest first."""

    queryset = Turn.objects.select_related("pruned")
    serializer_class = TurnSerializer

    def get_queryset(self) -> QuerySet[Turn]:
        turns, query = within_reach(self.request, super().get_queryset()), self.request.query_params
        if "channel" in query:
            key = parse_key(query["channel"], field="channel")
            turns = turns.filter(channel__platform=key.platform, channel__external_id=key.id)
        return trace_store.whole(turns.filter(state=query["state"]) if "state" in query else turns)

    @extend_schema(request=None, responses={202: None})
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Run the stimuli of a failed turn again, if it had no effect."""
        retries.retry_now(self.get_object())
        return Response(status=202)


class ConfirmationSerializer(serializers.ModelSerializer[Confirmation]):
    persona = serializers.CharField(source="persona.slug")
    channel = serializers.CharField(source="channel.key", allow_null=True, default=None)

    class Meta:
        model = Confirmation
        fields = ["id", "persona", "channel", "requester", "tool", "arguments", "state", "decided_by", "expires_at"]


@extend_schema_view(list=extend_schema(parameters=[BY_PERSONA]))
class Confirmations(viewsets.ReadOnlyModelViewSet[Confirmation]):
    queryset = Confirmation.objects.select_related("persona", "channel")
    serializer_class = ConfirmationSerializer

    def get_queryset(self) -> QuerySet[Confirmation]:
        return within_reach(self.request, super().get_queryset())

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def approve(self, request: Request, pk: str) -> Response:
        return self._decide(approve=True)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def decline(self, request: Request, pk: str) -> Response:
        return self._decide(approve=False)

    def _decide(self, *, approve: bool) -> Response:
        confirmation = self.get_object()
        confirmation_answers.decide_as_operator(confirmation, approve=approve, operator=access_of(self.request).name)
        return Response(ConfirmationSerializer(confirmation).data)
