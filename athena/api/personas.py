from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from athena.api.access import access_of, require_every_persona, within_reach
from athena.api.parsers import validated
from athena.api.schema import BY_PERSONA
from athena.api.serializers import DictField, Serializer
from athena.mind.context.preview import system_prompt
from athena.mind.life.controls import CONTROLS
from athena.mind.models import MoodChange
from athena.upkeep import configuration, persona_files
from athena.upkeep.status import persona_status
from personas.formats.native import TEXT_FILES
from personas.models import Persona, SoulRevision

# They name files and private addresses, which may be another persona's or the machine's own.
_BEYOND_HER = ("prompt_file", "web_fetch_hosts")


class PersonaSerializer(serializers.ModelSerializer[Persona]):
    slug = serializers.CharField(max_length=64)  # in any script, which the pattern of a SlugField would not say
    soul = serializers.CharField()

    class Meta:
        model = Persona
        fields = ["slug", "name", "aliases", "language", "soul", "files", "created_at"]


class PersonaFiles(Serializer):
    files = DictField(
        child=serializers.CharField(allow_blank=True, trim_whitespace=False),
        help_text=f"Text by path: {', '.join(TEXT_FILES)}.",
    )
    reason = serializers.CharField(default="", allow_blank=True, max_length=1000)


class PersonaChange(PersonaFiles):
    base = serializers.IntegerField(
        default=None,
        min_value=1,
        max_value=2**31 - 1,
        help_text="The revision that was edited. If one of these files has changed since, the answer is 409.",
    )


class NewPersona(PersonaFiles):
    slug = serializers.CharField()


class RevisionSerializer(serializers.ModelSerializer[SoulRevision]):
    class Meta:
        model = SoulRevision
        fields = ["number", "author", "reason", "files", "created_at"]


class MoodSerializer(serializers.ModelSerializer[MoodChange]):
    class Meta:
        model = MoodChange
        fields = ["valence", "arousal", "turn", "created_at"]


class SystemPrompt(Serializer):
    text = serializers.CharField()


class Personas(viewsets.ReadOnlyModelViewSet[Persona]):
    queryset = Persona.objects.all()
    serializer_class = PersonaSerializer
    lookup_field = "slug"

    def get_queryset(self) -> QuerySet[Persona]:
        return within_reach(self.request, super().get_queryset(), "pk")

    def get_object(self) -> Persona:
        return access_of(self.request).get_persona(self.kwargs["slug"])

    @extend_schema(request=NewPersona, responses={201: PersonaSerializer})
    def create(self, request: Request) -> Response:
        require_every_persona(request)
        persona = persona_files.create(author=self._author(), **validated(NewPersona, request.data))
        return Response(PersonaSerializer(persona).data, 201)

    @extend_schema(request=PersonaChange)
    def partial_update(self, request: Request, slug: str) -> Response:
        """Replace the files that are given, as a new revision."""
        persona, data = self.get_object(), validated(PersonaChange, request.data)
        persona_files.edit(persona, changes=data.pop("files"), author=self._author(), **data)
        return Response(PersonaSerializer(persona).data)

    @extend_schema(responses=RevisionSerializer(many=True))
    @action(detail=True)
    def revisions(self, request: Request, slug: str) -> Response:
        page: Any = self.paginate_queryset(self.get_object().revisions.all())  # type: ignore[arg-type]
        return self.get_paginated_response(RevisionSerializer(page, many=True).data)

    @extend_schema(responses=SystemPrompt)
    @action(detail=True)
    def prompt(self, request: Request, slug: str) -> Response:
        return Response({"text": system_prompt(self.get_object())})

    @extend_schema(request=None, parameters=[OpenApiParameter("number", int, OpenApiParameter.PATH)])
    @action(detail=True, methods=["post"], url_path=r"revisions/(?P<number>[0-9]{1,9})/restore")
    def restore(self, request: Request, slug: str, number: str) -> Response:
        """Roll her files back to a revision, as a new revision."""
        revision = get_object_or_404(self.get_object().revisions, number=number)
        persona_files.restore(revision, author=self._author())
        return Response(PersonaSerializer(revision.persona).data)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def status(self, request: Request, slug: str) -> Response:
        return Response(persona_status(self.get_object()))

    @extend_schema(responses=MoodSerializer(many=True))
    @action(detail=True)
    def moods(self, request: Request, slug: str) -> Response:
        page: Any = self.paginate_queryset(self.get_object().mood_changes.all())  # type: ignore[arg-type]
        return self.get_paginated_response(MoodSerializer(page, many=True).data)

    @extend_schema(
        operation_id="personas_control",
        request=None,
        responses=OpenApiTypes.OBJECT,
        parameters=[OpenApiParameter("control", location=OpenApiParameter.PATH, enum=list(CONTROLS))],
    )
    @action(detail=True, methods=["post"], url_path=f"(?P<control>{'|'.join(CONTROLS)})")
    def control(self, request: Request, slug: str, control: str) -> Response:
        """Do what the command of that name does, and answer with her status."""
        persona = self.get_object()
        CONTROLS[control](persona.pk)
        return Response(persona_status(persona))

    def _author(self) -> str:
        return f"token {access_of(self.request).name}"


class Config(APIView):
    @extend_schema(parameters=[BY_PERSONA], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """The options in force for a persona or, with none, for the installation."""
        return Response(configuration.current(self._persona()))

    @extend_schema(parameters=[BY_PERSONA], request=OpenApiTypes.OBJECT, responses=OpenApiTypes.OBJECT)
    def patch(self, request: Request) -> Response:
        """Change options. A value of null resets one."""
        persona = self._persona()
        if isinstance(request.data, dict) and any(request.data.get(name) for name in _BEYOND_HER):
            require_every_persona(request, f"Each of {' and '.join(_BEYOND_HER)} reaches beyond one persona")
        configuration.configure(persona, request.data)
        return Response(configuration.current(persona))

    def _persona(self) -> Persona | None:
        access, slug = access_of(self.request), self.request.query_params.get("persona")
        return access.get_persona(slug) if slug else access.persona
