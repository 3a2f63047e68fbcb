"""Her stickers and her appearance."""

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
from athena.api.serializers import Base64Field, Serializer
from athena.tools.models import Appearance, Sticker
from athena.tools.pictures import appearance, stickers


class StickerSerializer(serializers.ModelSerializer[Sticker]):
    persona = serializers.CharField(source="persona.slug")

    class Meta:
        model = Sticker
        fields = ["id", "persona", "description", "media_type", "sha256"]


class Description(Serializer):
    description = serializers.CharField()


class NewSticker(Description):
    persona = serializers.CharField()
    content = Base64Field(help_text="In base64.")


@extend_schema_view(list=extend_schema(parameters=[BY_PERSONA]))
class Stickers(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Sticker]):
    queryset = Sticker.objects.select_related("persona").defer("content")
    serializer_class = StickerSerializer

    def get_queryset(self) -> QuerySet[Sticker]:
        return within_reach(self.request, super().get_queryset())

    @extend_schema(request=NewSticker, responses={201: StickerSerializer})
    def create(self, request: Request) -> Response:
        data = validated(NewSticker, request.data)
        return Response(
            StickerSerializer(stickers.add(access_of(request).get_persona(data.pop("persona")), **data)).data, 201
        )

    @extend_schema(request=Description)
    def partial_update(self, request: Request, pk: str) -> Response:
        return Response(
            StickerSerializer(stickers.describe(self.get_object(), **validated(Description, request.data))).data
        )

    @extend_schema(responses=BYTES)
    @action(detail=True)
    def content(self, request: Request, pk: str) -> HttpResponse:
        return file_answer((sticker := self.get_object()).content, sticker.media_type)


class AppearanceSerializer(serializers.ModelSerializer[Appearance]):
    persona = serializers.CharField(source="persona.slug")
    has_reference = serializers.SerializerMethodField()

    class Meta:
        model = Appearance
        fields = ["id", "persona", "number", "description", "has_reference", "author", "created_at"]

    def get_has_reference(self, version: Appearance) -> bool:
        return version.reference is not None


class NewAppearance(Serializer):
    persona = serializers.CharField()
    description = serializers.CharField(required=False)
    reference = Base64Field(required=False, allow_blank=True, help_text="In base64. Empty takes it away.")


@extend_schema_view(list=extend_schema(parameters=[BY_PERSONA]))
class Appearances(viewsets.ReadOnlyModelViewSet[Appearance]):
    """Its versions. The latest holds, and the option `appearance_is_locked` is its lock."""

    queryset = Appearance.objects.select_related("persona")
    serializer_class = AppearanceSerializer

    def get_queryset(self) -> QuerySet[Appearance]:
        return within_reach(self.request, super().get_queryset())

    @extend_schema(request=NewAppearance, responses={201: AppearanceSerializer})
    def create(self, request: Request) -> Response:
        """What is not given stays."""
        data, access = validated(NewAppearance, request.data), access_of(request)
        new = appearance.revise(access.get_persona(data.pop("persona")), author=access.name, **data)
        return Response(AppearanceSerializer(new).data, 201)

    @extend_schema(request=None, responses={201: AppearanceSerializer})
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, pk: str) -> Response:
        return Response(
            AppearanceSerializer(appearance.restore(self.get_object(), author=access_of(request).name)).data, 201
        )

    @extend_schema(responses=BYTES)
    @action(detail=True)
    def reference(self, request: Request, pk: str) -> HttpResponse:
        return file_answer(self.get_object().reference, "image/jpeg")
