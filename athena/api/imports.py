"""Personas, lorebooks and chat histories, in from files and out to them."""

from dataclasses import asdict

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from athena.api.access import access_of, require_every_persona
from athena.api.adapters import InChannel
from athena.api.files import BYTES, file_answer
from athena.api.parsers import validated
from athena.api.serializers import Base64Field, DictField, ListField, Serializer
from athena.upkeep import histories, persona_transfer, soul_rewrite
from channels_app import chats
from memory import imports
from memory.consolidation.estimate import estimate
from personas import services
from personas.evolution import soul_diff
from personas.formats import detection
from personas.formats.logs import readers
from personas.lore_rows import books_of


class PostedFile(Serializer):
    name = serializers.RegexField(r"^[^/\\]+$", max_length=255)
    content = Base64Field(allow_blank=True, help_text="In base64.")


class PostedImport(Serializer):
    files = ListField(child=PostedFile(), allow_empty=False, max_length=500)
    slug = serializers.CharField(default="", help_text="By default a free one. A lorebook is added to whoever has it.")
    replace = serializers.BooleanField(default=False, help_text="Overwrite a persona of another name.")
    pick = serializers.CharField(default="", help_text="Which of AstrBot's personas. By default the one that it uses.")
    preview = serializers.BooleanField(default=False, help_text="Store nothing.")


class Imports(APIView):
    @extend_schema(request=PostedImport, responses={200: OpenApiTypes.OBJECT, 201: OpenApiTypes.OBJECT})
    def post(self, request: Request) -> Response:
        """A persona or a lorebook, in any format. The answer says what went where, and what is not used."""
        data, access = validated(PostedImport, request.data), access_of(request)
        if not (access.persona and access.persona.slug == data["slug"]):
            require_every_persona(request)
        found = detection.read_upload(
            [(each["name"], each["content"] or b"") for each in data["files"]], pick=data["pick"]
        )
        if found.providers:  # endpoints belong to the whole installation
            require_every_persona(request)
        shown = detection.preview(found)
        slug = data["slug"] or services.free_slug(shown["name"])
        if not data["preview"]:
            persona_transfer.bring_in(found, slug=slug, author=f"token {access.name}", replace=data["replace"])
        return Response(shown | {"slug": slug}, 200 if data["preview"] else 201)


class ExportWish(Serializer):
    to = serializers.ChoiceField(
        list(persona_transfer.MEDIA_TYPES), default="zip", help_text="Her folder, or a V3 card."
    )
    with_memories = serializers.BooleanField(default=False, help_text="Also what she has learned of real people.")


class Export(APIView):
    @extend_schema(parameters=[ExportWish], responses=BYTES | {(200, "application/json"): OpenApiTypes.OBJECT})
    def get(self, request: Request, slug: str) -> HttpResponse:
        wish = validated(ExportWish, request.query_params)
        file = persona_transfer.export(
            access_of(request).get_persona(slug), wish["to"], with_memories=wish["with_memories"]
        )
        answer = file_answer(file.content, file.media_type)
        answer["Content-Disposition"] = content_disposition_header(True, file.name) or ""
        return answer


class Avatar(APIView):
    @extend_schema(responses=BYTES)
    def get(self, request: Request, slug: str) -> HttpResponse:
        return file_answer(*services.avatar_of(access_of(request).get_persona(slug)))


class Lorebooks(APIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, slug: str) -> Response:
        books = books_of(access_of(request).get_persona(slug))
        return Response({"results": [{"path": path} | asdict(book) for path, book in books.items()]})


class Lorebook(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, name: str) -> Response:
        persona_transfer.remove_book(access_of(request).get_persona(slug), f"lorebooks/{name}")
        return Response(status=204)


class Rewrite(APIView):
    @extend_schema(request=None, responses=OpenApiTypes.OBJECT)
    def post(self, request: Request, slug: str) -> Response:
        """Have the model write her soul again in the first person. Nothing is saved: PATCH it if you like it."""
        persona = access_of(request).get_persona(slug)
        return Response({"soul": (soul := soul_rewrite.rewritten(persona)), "diff": soul_diff(persona.soul, soul)})


class PostedLog(PostedFile):
    persona = serializers.CharField()
    chat = serializers.CharField(
        default="", help_text="Of a file with several, the title or channel of the one to take."
    )
    channel = serializers.CharField(default="")
    kind = serializers.CharField(default="")
    speakers = DictField(child=serializers.CharField(), default=dict, help_text='"her" or platform:id, by id or name.')
    dates = serializers.CharField(default="", help_text="dmy, mdy or ymd, if the file's dates can be read either way.")
    preview = serializers.BooleanField(default=False, help_text="Store nothing.")


class HistoryFile(APIView):
    @extend_schema(request=PostedLog, responses={200: OpenApiTypes.OBJECT, 202: OpenApiTypes.OBJECT})
    def post(self, request: Request) -> Response:
        """Import a history from SillyTavern, Telegram, WhatsApp, Discord, QQ or WeChat, or a CSV or our own JSONL."""
        data = validated(PostedLog, request.data)
        persona = access_of(request).get_persona(data["persona"])
        logs = readers.read(data["name"], data["content"] or b"", dates=data["dates"])
        plan = histories.plan(persona, logs, **{name: data[name] for name in ("chat", "channel", "kind", "speakers")})
        if data["preview"]:
            return Response(plan.preview())
        return Response(plan.preview() | {"operation": histories.start(persona, plan).pk, "import": plan.id}, 202)


class OfPersona(Serializer):
    persona = serializers.CharField(help_text="Her slug.")


class HistoryImports(APIView):
    @extend_schema(parameters=[OfPersona], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """Her imports of history, newest first."""
        persona = access_of(request).get_persona(validated(OfPersona, request.query_params)["persona"])
        return Response({"results": list(map(asdict, imports.listed(persona)))})


class UndoWish(OfPersona):
    target = serializers.CharField(help_text="An import's id, or platform:id for all that was imported into a channel.")
    preview = serializers.BooleanField(default=False, help_text="Erase nothing.")


class HistoryUndo(APIView):
    @extend_schema(request=UndoWish, responses={200: OpenApiTypes.OBJECT, 202: OpenApiTypes.OBJECT})
    def post(self, request: Request) -> Response:
        """Erase what an import added, and all that was made from it. The file can be imported again."""
        data = validated(UndoWish, request.data)
        persona = access_of(request).get_persona(data["persona"])
        if data["preview"]:
            return Response(imports.preview_undo(persona, data["target"]))
        return Response({"operation": histories.start_undo(persona, data["target"]).pk}, 202)


class HistoryEstimate(APIView):
    @extend_schema(parameters=[InChannel], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """What `consolidate/` with `history` would cost."""
        data = validated(InChannel, request.query_params)
        return Response(
            asdict(
                estimate(chats.get_channel(access_of(request).reach(data["persona"], data["channel"]), data["channel"]))
            )
        )
