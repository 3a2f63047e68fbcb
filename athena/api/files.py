"""Answers that are files."""

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from athena.api.access import access_of
from channels_app.models import Attachment, Token
from personas.errors import NotFound

BYTES = {(200, "*/*"): OpenApiTypes.BINARY}


def file_answer(content: bytes | memoryview | None, media_type: str) -> HttpResponse:
    if content is None:
        raise NotFound("It has no content.")
    return HttpResponse(bytes(content), media_type)


class AttachmentContent(APIView):
    scopes = tuple(Token.Scope)

    @extend_schema(responses=BYTES)
    def get(self, request: Request, id: int) -> HttpResponse:
        """A picture, voice message or video of a chat that the token reaches."""
        found = Attachment.objects.select_related("message__channel__persona").filter(pk=id).first()
        if found is None:
            raise NotFound(f"There is no attachment {id}.")
        access_of(request).reach(found.message.channel.persona.slug, found.message.channel.key)
        return file_answer(found.content, found.media_type)
