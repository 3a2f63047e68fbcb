from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from athena.api.access import access_of, within_reach
from athena.api.operations import PastMessage
from athena.api.parsers import validated
from athena.api.schema import BY_PERSONA
from athena.api.serializers import KeyField, ListField, Serializer, id_field
from athena.mind.attention import fits
from athena.mind.attention.dry_run import dry_run
from athena.mind.attention.lines import Line
from athena.mind.models import AttentionFit
from channels_app import chats
from channels_app.models import Channel
from personas.errors import Invalid, NotFound

MAX_MESSAGES, MAX_NAMES, MAX_DECISIONS = 20_000, 1000, 1_000_000


class ReplayRequest(Serializer):
    names = ListField(child=id_field(), max_length=MAX_NAMES, help_text="Who she is to be, each in turn.")
    messages = ListField(child=PastMessage(), max_length=MAX_MESSAGES)
    dial = serializers.ChoiceField(Channel.Dial.values, default=Channel.Dial.SOCIABLE)
    persona = serializers.CharField(required=False, help_text="Also use this persona's aliases and interests.")
    reasons = serializers.BooleanField(default=False, help_text="Give each decision's reasons.")


class ReplayDecision(Serializer):
    name = serializers.CharField()
    id = serializers.CharField()
    score = serializers.FloatField()
    wake = serializers.BooleanField()
    reasons = ListField(child=serializers.CharField(), required=False)


class ReplayResults(Serializer):
    results = ReplayDecision(many=True)


class Replay(APIView):
    @extend_schema(request=ReplayRequest, responses=ReplayResults)
    def post(self, request: Request) -> Response:
        """A dry run of attention on a log. `score` is the chance that a message is for her, from the past alone."""
        data = validated(ReplayRequest, request.data)
        if len(data["names"]) * len(data["messages"]) > MAX_DECISIONS:
            raise Invalid(f"Names times messages may be at most {MAX_DECISIONS:,}.", field="names")
        persona = access_of(request).get_persona(data["persona"]) if "persona" in data else None
        lines = [Line(each["speaker"], each["time"].timestamp(), each["text"]) for each in data["messages"]]
        decided = dry_run(lines, dict.fromkeys(data["names"], ()), data["dial"], persona)
        results = [
            {"name": name, "id": message["id"], "score": each.score, "wake": each.wake}
            | ({"reasons": each.reasons} if data["reasons"] else {})
            for message, decisions in zip(data["messages"], decided, strict=True)
            for name, each in decisions.items()
        ]
        return Response({"results": results})


class Mark(Serializer):
    persona = serializers.CharField(help_text="Her slug.")
    channel = KeyField()
    id = id_field(help_text="The message's, on its platform.")
    is_for_her = serializers.BooleanField(allow_null=True, help_text="Null takes the mark away.")


class Marks(APIView):
    @extend_schema(request=Mark, responses={204: None})
    def post(self, request: Request) -> Response:
        """Say whether a group message was for her. The group's next fit learns from it."""
        data = validated(Mark, request.data)
        channel = chats.get_channel(access_of(request).reach(data["persona"], data["channel"]), data["channel"])
        if (message := channel.messages.filter(external_id=data["id"]).first()) is None:
            raise NotFound(f"{channel.key} has no message {data['id']!r}.")
        fits.mark(message, data["is_for_her"])
        return Response(status=204)


class AttentionFitSerializer(serializers.ModelSerializer[AttentionFit]):
    persona = serializers.CharField(source="channel.persona.slug")
    channel = serializers.CharField(source="channel.key")
    is_adjusted = serializers.BooleanField(help_text="A fit, this one or an earlier one, is in use.")

    class Meta:
        model = AttentionFit
        fields = [
            *["persona", "channel", "is_adjusted", "tried_at"],
            *["labels", "later_labels", "old_score", "new_score", "is_better"],
        ]


@extend_schema_view(list=extend_schema(parameters=[BY_PERSONA]))
class Fits(mixins.ListModelMixin, viewsets.GenericViewSet[AttentionFit]):
    """For each group, the latest attempt to fit attention to it."""

    queryset = AttentionFit.objects.select_related("channel__persona")
    serializer_class = AttentionFitSerializer

    def get_queryset(self) -> QuerySet[AttentionFit]:
        return within_reach(self.request, super().get_queryset(), "channel__persona")
