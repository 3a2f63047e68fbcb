"""Her delegated tasks, and her pictures and videos."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from athena.api.access import access_of, within_reach
from athena.api.files import BYTES, file_answer
from athena.api.parsers import validated
from athena.api.schema import BY_PERSONA
from athena.api.serializers import KeyField, Serializer
from athena.api.turns import DeliveryStateSerializer
from athena.tools import jobs
from athena.tools.models import DelegatedTask, TaskFile, Work
from athena.tools.pictures import gallery
from channels_app import chats

_SHARED = ["id", "persona", "channel", "brief", "role", "state", "error", "size", "created_at", "finished_at"]


class JobSerializer(serializers.ModelSerializer[Any]):
    persona = serializers.CharField(source="persona.slug")
    channel = serializers.CharField(source="brief.channel.key", allow_null=True, default=None)
    brief = serializers.CharField(source="brief.text")


class TaskFileSerializer(serializers.ModelSerializer[TaskFile]):
    class Meta:
        model = TaskFile
        fields = ["name", "text"]


class TaskSerializer(JobSerializer):
    class Meta:
        model = DelegatedTask
        fields = [*_SHARED, "tools", "turn", "report"]


class WorkSerializer(JobSerializer):
    deliveries = DeliveryStateSerializer(many=True)

    class Meta:
        model = Work
        fields = [*_SHARED, "kind", "shows_her", "media_type", "sha256", "deliveries"]


class Order(Serializer):
    persona = serializers.CharField()
    kind = serializers.ChoiceField(["image", "video"], default="image")
    prompt = serializers.CharField()
    shows_her = serializers.BooleanField(default=False)


class Destination(Serializer):
    channel = KeyField()


class Jobs(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Any]):
    def get_queryset(self) -> QuerySet[Any]:
        return within_reach(self.request, super().get_queryset().select_related("persona", "brief__channel"))

    def perform_destroy(self, instance: Any) -> None:
        jobs.delete(instance)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        jobs.cancel(self.get_object())
        return Response(self.get_serializer(self.get_object()).data)


@extend_schema_view(list=extend_schema(parameters=[BY_PERSONA]))
class Tasks(Jobs):
    """A task's steps are the trace at `turns/`, under its `turn`."""

    queryset = DelegatedTask.objects.all()
    serializer_class = TaskSerializer

    @extend_schema(responses=TaskFileSerializer(many=True))
    @action(detail=True)
    def files(self, request: Request, pk: str) -> Response:
        return self.get_paginated_response(
            TaskFileSerializer(self.paginate_queryset(self.get_object().files.all()), many=True).data
        )


@extend_schema_view(list=extend_schema(parameters=[BY_PERSONA]))
class Works(Jobs):
    queryset = Work.objects.defer("content").prefetch_related("deliveries")
    serializer_class = WorkSerializer

    @extend_schema(request=Order, responses={202: WorkSerializer})
    def create(self, request: Request) -> Response:
        """The same prompt returns the same work, while that is under way or its outcome is unknown."""
        data = validated(Order, request.data)
        work = gallery.order_as_operator(access_of(request).get_persona(data.pop("persona")), **data)
        return Response(WorkSerializer(work).data, 202)

    @extend_schema(responses=BYTES)
    @action(detail=True)
    def content(self, request: Request, pk: str) -> HttpResponse:
        return file_answer((work := self.get_object()).content, work.media_type)

    @extend_schema(request=Destination, responses={202: WorkSerializer})
    @action(detail=True, methods=["post"])
    def send(self, request: Request, pk: str) -> Response:
        work = self.get_object()
        gallery.send_as_operator(work, chats.get_channel(work.persona, validated(Destination, request.data)["channel"]))
        return Response(WorkSerializer(self.get_object()).data, 202)
