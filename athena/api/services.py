"""What searches, speaks, transcribes and makes pictures for her."""

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_serializer
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from athena.api.access import access_of
from athena.api.files import BYTES, file_answer
from athena.api.parsers import validated
from athena.api.serializers import Serializer
from athena.tools import service_test
from athena.tools.models import Service
from athena.tools.services import catalogue
from athena.tools.services.providers import PROVIDERS
from athena.tools.voice import synthesis


class ServiceSerializer(serializers.ModelSerializer[Service]):
    api_key = serializers.CharField(write_only=True, required=False, allow_blank=True, max_length=2000)
    has_key = serializers.BooleanField(source="encrypted_key", read_only=True)

    class Meta:
        model = Service
        fields = ["kind", "provider", "is_enabled", "base_url", "api_key", "has_key", "model", "voices"]
        fields += ["workflow", "extra_body", "price"]
        read_only_fields = ["kind"]
        extra_kwargs = {"provider": {"required": False}, "price": {"min_value": 0, "max_value": 1e6}}


@extend_schema_serializer(many=False)
class ServiceList(Serializer):
    results = ServiceSerializer(many=True)


_KIND = OpenApiParameter("kind", location="path", enum=list(map(str, PROVIDERS)))


class Services(viewsets.ViewSet):
    is_installation_wide = True
    lookup_field = "kind"

    @extend_schema(responses={200: ServiceList}, operation_id="services_all")
    def list(self, request: Request) -> Response:
        return Response(ServiceList({"results": map(catalogue.stored, PROVIDERS)}).data)

    @extend_schema(request=ServiceSerializer, responses=ServiceSerializer, parameters=[_KIND])
    def partial_update(self, request: Request, kind: str) -> Response:
        """Another provider starts from its own defaults."""
        return Response(ServiceSerializer(catalogue.save(kind, **validated(ServiceSerializer, request.data))).data)

    @extend_schema(request=None, responses={204: None}, parameters=[_KIND])
    @action(detail=True, methods=["post"])
    def test(self, request: Request, kind: str) -> Response:
        """It makes no picture, video or sound."""
        service_test.probe(catalogue.stored(kind))
        return Response(status=204)


class Sample(Serializer):
    persona = serializers.CharField()
    text = serializers.CharField(max_length=synthesis.LONGEST)
    voice = serializers.CharField(default="")


class SpeechSample(APIView):
    @extend_schema(request=Sample, responses=BYTES)
    def post(self, request: Request) -> HttpResponse:
        """These words in her voice, or in another. Nothing is sent."""
        data = validated(Sample, request.data)
        sound = synthesis.sample(access_of(request).get_persona(data["persona"]), data["text"], data["voice"])
        return file_answer(sound.content, sound.media_type)
