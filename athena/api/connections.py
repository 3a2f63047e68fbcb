"""Connections to platforms, whom she hears through them, and her other accounts."""

from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from athena.api.access import access_of, within_reach
from athena.api.parsers import validated
from athena.api.schema import BY_PERSONA
from athena.api.serializers import DictField, ListField, Serializer
from channels_app.connections import admissions, services
from channels_app.connections.abilities import abilities_of
from channels_app.models import Account, Admission, Connection
from channels_app.platforms.description import Ability


class ConnectionSerializer(serializers.ModelSerializer[Connection]):
    persona = serializers.CharField(source="persona.slug")
    settings = serializers.SerializerMethodField(help_text="Without the secret ones.")
    state = serializers.SerializerMethodField()
    detail = serializers.SerializerMethodField()
    abilities = serializers.SerializerMethodField()

    class Meta:
        model = Connection
        fields = ["id", "persona", "adapter", "platform", "settings", "is_enabled", "is_open", "withheld"]
        fields += ["state", "detail", "account", "code_to_scan", "abilities"]

    def get_settings(self, connection: Connection) -> dict[str, Any]:
        return services.plain_settings(connection)

    def get_state(self, connection: Connection) -> str:
        return services.state_of(connection)[0]

    def get_detail(self, connection: Connection) -> str:
        return services.state_of(connection)[1]

    def get_abilities(self, connection: Connection) -> dict[str, Any]:
        return {
            name: asdict(each) | {"is_available": each.is_available} for name, each in abilities_of(connection).items()
        }


class ConnectionChange(Serializer):
    settings = DictField(required=False, help_text="Those that are not named stay.")
    is_open = serializers.BooleanField(required=False)
    is_enabled = serializers.BooleanField(required=False)
    withheld = ListField(child=serializers.ChoiceField(list(map(str, Ability))), required=False)
    renew = serializers.BooleanField(default=False, help_text="Make a new token, or sign in afresh.")


class NewConnection(ConnectionChange):
    persona = serializers.CharField(help_text="Her slug.")
    adapter = serializers.CharField()
    platform = serializers.CharField(default="", allow_blank=True)


class AdmissionSerializer(serializers.ModelSerializer[Admission]):
    class Meta:
        model = Admission
        fields = ["kind", "subject", "name", "state"]
        read_only_fields = ["name"]
        extra_kwargs = {"state": {"required": True}}


class AdmissionRow(serializers.ModelSerializer[Admission]):
    class Meta:
        model = Admission
        fields = ["kind", "subject"]


class SignInAnswer(Serializer):
    answer = serializers.CharField()


@extend_schema_view(list=extend_schema(parameters=[BY_PERSONA]))
class Connections(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Connection]):
    queryset = Connection.objects.select_related("persona")
    serializer_class = ConnectionSerializer

    def get_queryset(self) -> QuerySet[Connection]:
        return within_reach(self.request, super().get_queryset())

    @extend_schema(request=NewConnection, responses={201: OpenApiTypes.OBJECT})
    def create(self, request: Request) -> Response:
        """The answer also holds, this once, the path and the token or secret that the other end needs."""
        data = validated(NewConnection, request.data)
        connection = services.connect(access_of(request).get_persona(data.pop("persona")), **data)
        return Response(self._shown(connection, with_secrets=True), 201)

    @extend_schema(request=ConnectionChange, responses=OpenApiTypes.OBJECT)
    def partial_update(self, request: Request, pk: str) -> Response:
        data = validated(ConnectionChange, request.data)
        return Response(self._shown(services.change(self.get_object(), **data), with_secrets=data["renew"]))

    @extend_schema(responses=AdmissionSerializer(many=True))
    @action(detail=True)
    def admissions(self, request: Request, pk: str) -> Response:
        """The groups and people that she hears, that are blocked, or that wait."""
        page: Any = self.paginate_queryset(self.get_object().admissions.all())  # type: ignore[arg-type]
        return self.get_paginated_response(AdmissionSerializer(page, many=True).data)

    @extend_schema(request=AdmissionSerializer, responses=AdmissionSerializer)
    @admissions.mapping.post
    def decide(self, request: Request, pk: str) -> Response:
        """An id that fits no group or person of the platform is refused. The answer has it as she will match it."""
        decided = admissions.choose(self.get_object(), **validated(AdmissionSerializer, request.data))
        return Response(AdmissionSerializer(decided).data)

    @extend_schema(request=AdmissionRow, responses={204: None})
    @action(detail=True, methods=["post"], url_path="admissions/remove")
    def remove_admission(self, request: Request, pk: str) -> Response:
        """They are then as new to her."""
        admissions.remove(self.get_object(), **validated(AdmissionRow, request.data))
        return Response(status=204)

    @extend_schema(request=SignInAnswer, responses={204: None})
    @action(detail=True, methods=["post"])
    def answer(self, request: Request, pk: str) -> Response:
        """Give the number that a sign-in asks for."""
        services.give_answer(self.get_object(), **validated(SignInAnswer, request.data))
        return Response(status=204)

    def _shown(self, connection: Connection, *, with_secrets: bool) -> dict[str, Any]:
        address = self.request.build_absolute_uri("/").rstrip("/")
        return dict(ConnectionSerializer(connection).data) | (
            services.generated(connection, address) if with_secrets else {}
        )


class AccountSerializer(serializers.ModelSerializer[Account]):
    persona = serializers.CharField(source="persona.slug")

    class Meta:
        model = Account
        fields = ["id", "persona", "site", "handle", "url", "note"]


@extend_schema_view(list=extend_schema(parameters=[BY_PERSONA]))
class Accounts(mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Account]):
    """Accounts that are hers, and that she cannot use."""

    queryset = Account.objects.select_related("persona")
    serializer_class = AccountSerializer

    def get_queryset(self) -> QuerySet[Account]:
        return within_reach(self.request, super().get_queryset())

    def perform_create(self, serializer: Any) -> None:
        serializer.save(persona=access_of(self.request).get_persona(serializer.validated_data["persona"]["slug"]))
