"""MCP servers, skills and plugins, and where each is on."""

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from athena.api.access import access_of, require_every_persona, within_reach
from athena.api.parsers import validated
from athena.api.schema import BY_PERSONA
from athena.api.serializers import KeyField, Serializer
from athena.mind import plugins, switches
from athena.mind.models import PluginFault, Switch
from athena.tools import skills
from athena.tools.mcp import catalogue, config
from athena.tools.mcp.tools import name_of
from channels_app import chats
from personas.errors import Invalid


class InstallationWide(APIView):
    is_installation_wide = True


class McpServers(InstallationWide):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """Those of mcp.json, with the names that their tools have for her and in safety.yaml."""
        results = [
            {"name": each.server.name, "state": each.state, "problem": each.problem}
            | {"tools": [name_of(each.server.name, tool["name"]) for tool in each.tools]}
            for each in catalogue.listed()
        ]
        return Response({"results": results, "problem": config.read().problem})


class McpCheck(InstallationWide):
    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request, name: str) -> Response:
        """Have a worker ask it for its tools again."""
        catalogue.ask_again(name)
        return Response(status=202)


class Skills(InstallationWide):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        fields = ("name", "description", "problem")
        found = [
            {name: getattr(each, name) for name in fields} | {"files": each.files()} for each in skills.every_skill()
        ]
        return Response({"results": found})


class Plugins(InstallationWide):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        faults = PluginFault.objects.values("doing", "cause", "count", "at")
        found = [
            vars(each) | {"hooks": plugins.hooks_of(each.name), "faults": list(faults.filter(plugin=each.name))}
            for each in plugins.installed()
        ]
        return Response({"results": found})


class SwitchSerializer(Serializer):
    subject = serializers.CharField(help_text="mcp:NAME, skill:NAME, plugin:NAME or service:KIND.")
    persona = serializers.CharField(source="persona.slug", allow_null=True, default=None)
    channel = KeyField(source="channel.key", allow_null=True, default=None)
    is_on = serializers.BooleanField(allow_null=True)


@extend_schema_view(list=extend_schema(parameters=[BY_PERSONA]))
class Switches(mixins.ListModelMixin, viewsets.GenericViewSet[Switch]):
    queryset = Switch.objects.select_related("persona", "channel")
    serializer_class = SwitchSerializer

    def get_queryset(self) -> QuerySet[Switch]:
        return within_reach(self.request, super().get_queryset())

    @extend_schema(responses={204: None})
    def create(self, request: Request) -> Response:
        """With no channel it is for all of hers, and with no persona for all. A null `is_on` removes the switch."""
        data = validated(SwitchSerializer, request.data)
        slug, key = data["persona"]["slug"], data["channel"]["key"]
        if not slug:
            require_every_persona(request)
            if key:
                raise Invalid("A channel needs its persona.", field="persona")
        persona = access_of(request).get_persona(slug) if slug else None
        channel = chats.get_channel(persona, key) if persona and key else None
        switches.flip(data["subject"], persona=persona, channel=channel, is_on=data["is_on"])
        return Response(status=204)
