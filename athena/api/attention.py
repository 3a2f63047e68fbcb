from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from athena.api.access import access_of
from athena.api.operations import PastMessage
from athena.api.parsers import validated
from athena.api.serializers import ListField, Serializer, id_field
from athena.mind.attention.dry_run import dry_run
from athena.mind.attention.lines import Line
from channels_app.models import Channel
from personas.errors import Invalid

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
