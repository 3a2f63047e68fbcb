"""Documents that she knows."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers, viewsets
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from athena.api.access import access_of, within_reach
from athena.api.operations import OperationReceipt
from athena.api.parsers import BoundedJSONParser, validated
from athena.api.schema import BY_PERSONA
from athena.api.serializers import KeyField, ListField, Serializer
from athena.upkeep import knowledge
from memory.knowledge import documents, readers
from memory.models import Document


class PostedDocument(Serializer):
    persona = serializers.CharField(help_text="Her slug.")
    name = serializers.CharField(max_length=knowledge.LONGEST_NAME, required=False, help_text="By default the file's.")
    text = serializers.CharField(required=False, max_length=readers.MAX_CHARACTERS, help_text="Markdown or plain.")
    file = serializers.FileField(required=False, help_text="In a multipart request.")
    url = serializers.CharField(required=False, max_length=2000)
    channels = ListField(child=KeyField(), default=list, max_length=1000, help_text="With none it is open.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs.keys() & {"text", "file", "url"}) != 1:
            raise serializers.ValidationError("Give exactly one of `text`, `file` and `url`.")
        return attrs


class DocumentSerializer(serializers.ModelSerializer[Document]):
    persona = serializers.CharField(source="persona.slug")
    passages = serializers.IntegerField(source="passage_count")

    class Meta:
        model = Document
        fields = ["id", "persona", "name", "channels", "passages", "operation"]


@extend_schema_view(list=extend_schema(parameters=[BY_PERSONA]))
class Knowledge(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Document]):
    queryset = Document.objects.all()
    serializer_class = DocumentSerializer
    parser_classes = [BoundedJSONParser, MultiPartParser]

    def get_queryset(self) -> QuerySet[Document]:
        return within_reach(self.request, knowledge.listed())

    @extend_schema(request=PostedDocument, responses={202: OperationReceipt})
    def create(self, request: Request) -> Response:
        """Give her a document. The same name replaces it."""
        data = validated(PostedDocument, request.data)
        persona, upload = access_of(request).get_persona(data["persona"]), data.get("file")
        file = (
            (upload.name, upload.read()) if upload else ("text.md", data["text"].encode()) if "text" in data else None
        )
        name = data.get("name") or (upload.name if upload else data.get("url", "")[: knowledge.LONGEST_NAME])
        channels = list(map(str, data["channels"]))
        operation = knowledge.give(persona, name, channels, file=file, url=data.get("url", ""))
        return Response({"operation": operation.pk}, 202)

    def perform_destroy(self, document: Document) -> None:
        documents.delete(document)
