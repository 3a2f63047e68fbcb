from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from athena.api.access import access_of, within_reach
from athena.api.parsers import validated
from athena.api.schema import BY_PERSONA
from athena.api.serializers import DictField, KeyField, Serializer
from athena.llm.models import Endpoint
from channels_app import account_links, chat_options, chats, people
from channels_app.keys import MAX_NAME
from channels_app.models import Channel, Person, Role
from personas.options import check_time_zone


class OneIdentity(Serializer):
    persona = serializers.CharField(help_text="Her slug.")
    identity = KeyField()


class PostedLink(OneIdentity):
    same_as = KeyField()


class PostedPerson(OneIdentity):
    role = serializers.ChoiceField(Role.values)
    name = serializers.CharField(default="", allow_blank=True, max_length=MAX_NAME)


class PersonSerializer(serializers.ModelSerializer[Person]):
    persona = serializers.CharField(source="persona.slug")
    identities: "serializers.StringRelatedField[Person]" = serializers.StringRelatedField(many=True)

    class Meta:
        model = Person
        fields = ["id", "persona", "name", "role", "identities"]


@extend_schema_view(list=extend_schema(parameters=[BY_PERSONA]))
class People(viewsets.ReadOnlyModelViewSet[Person]):
    queryset = Person.objects.select_related("persona").prefetch_related("identities")
    serializer_class = PersonSerializer

    def get_queryset(self) -> QuerySet[Person]:
        return within_reach(self.request, super().get_queryset())

    @extend_schema(request=PostedPerson, responses={200: PersonSerializer, 201: PersonSerializer})
    def create(self, request: Request) -> Response:
        """Give someone a role, whether or not she has met them."""
        data = validated(PostedPerson, request.data)
        persona = access_of(request).get_persona(data["persona"])
        person, is_new = people.set_role(persona=persona, key=data["identity"], role=data["role"], name=data["name"])
        return Response(PersonSerializer(person).data, 201 if is_new else 200)

    @extend_schema(request=PostedLink)
    @action(detail=False, methods=["post"])
    def link(self, request: Request) -> Response:
        """Make two identities one person, who keeps the higher of their roles."""
        data = validated(PostedLink, request.data)
        persona = access_of(request).get_persona(data["persona"])
        kept, other = (people.get_identity(persona, data[name]).person for name in ("identity", "same_as"))
        return Response(PersonSerializer(account_links.link(kept, other)).data)

    @extend_schema(request=OneIdentity)
    @action(detail=False, methods=["post"])
    def unlink(self, request: Request) -> Response:
        """Make a linked identity a person of its own again."""
        data = validated(OneIdentity, request.data)
        identity = people.get_identity(access_of(request).get_persona(data["persona"]), data["identity"])
        return Response(PersonSerializer(account_links.unlink(identity)).data)


class ChannelSerializer(serializers.ModelSerializer[Channel]):
    persona = serializers.CharField(source="persona.slug", read_only=True)
    channel = serializers.CharField(source="key", read_only=True)
    endpoint = serializers.SlugRelatedField(
        "name", queryset=Endpoint.objects.all(), allow_null=True, required=False, help_text="Null inherits the model."
    )
    options = DictField(required=False, help_text="Its own. Give only those that change; null inherits again.")
    sources = serializers.SerializerMethodField(help_text="Where the value of each option comes from.")

    class Meta:
        model = Channel
        fields = ["id", "persona", "channel", "kind", "name", "topic", "privacy", "dial", "time_zone"]
        fields += ["endpoint", "options", "sources", "quiet_until", "muted_until"]
        read_only_fields = ["kind", "name", "topic", "quiet_until", "muted_until"]

    def get_sources(self, channel: Channel) -> dict[str, str]:
        return chat_options.sources_in(channel)

    def validate_time_zone(self, name: str) -> str:
        try:
            return name and check_time_zone(name)
        except ValueError as error:
            raise serializers.ValidationError(f"{error}.") from None

    @transaction.atomic
    def update(self, channel: Channel, changes: dict[str, Any]) -> Channel:
        chat_options.change(channel, changes.pop("options", {}))
        return chats.change_settings(channel, **changes)


@extend_schema_view(list=extend_schema(parameters=[BY_PERSONA]))
class Channels(mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet[Channel]):
    queryset = Channel.objects.select_related("persona", "endpoint")
    serializer_class = ChannelSerializer
    http_method_names = ["get", "patch", "head", "options"]

    def get_queryset(self) -> QuerySet[Channel]:
        return within_reach(self.request, super().get_queryset())
