"""Her memories with their sources, and how the work behind them is going."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator

from athena.console.admin.base import PageAdmin, ReadOnlyAdmin
from athena.console.pages import page
from athena.upkeep.models import Operation
from channels_app.models import Channel
from memory import store
from memory.models import Cursor, Memory

SOURCES_SHOWN = 200


@admin.register(Memory)
class MemoryAdmin(PageAdmin):
    list_display = ["beginning", "kind", "persona", "learned_in", "when"]
    list_filter = ["persona", "kind", "is_authored"]
    list_select_related = ["persona", "channel"]
    search_fields = ["text"]
    ordering = ["-pk"]

    @admin.display(description="Memory")
    def beginning(self, memory: Memory) -> str:
        return Truncator(memory.text[:300]).chars(90)

    def learned_in(self, memory: Memory) -> str:
        return str(memory.channel or ("her files" if memory.is_authored else "no chat"))

    def when(self, memory: Memory) -> str:
        return "" if memory.is_authored else f"{memory.happened_at:%Y-%m-%d}"

    def detail_page(self, request: HttpRequest, memory: Memory) -> HttpResponse:
        fields = store.fields_of_its_layer(memory)
        return page(
            request,
            "memory.html",
            f"Memory {memory.pk}",
            memory=store.in_its_layer(memory),
            fields=[
                (name.replace("_", " "), _readable(value)) for name, value in fields.items() if value or value == 0
            ],
            origins=Channel.objects.filter(pk__in=memory.origins),
            sources=memory.sources.select_related("channel").order_by("time", "pk")[:SOURCES_SHOWN],
        )


def _readable(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(map(_readable, value.values()))
    return "\n".join(map(_readable, value)) if isinstance(value, list) else str(value)


@admin.register(Cursor)
class CursorAdmin(ReadOnlyAdmin):
    list_display = ["channel", "persona", "messages", "summarised", "consolidated", "note"]
    list_select_related = ["channel__persona"]
    list_display_links = None

    def persona(self, cursor: Cursor) -> str:
        return cursor.channel.persona.name

    def messages(self, cursor: Cursor) -> int:
        return cursor.channel.last_position


@admin.register(Operation)
class OperationAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "kind", "persona", "state", "outcome"]
    list_filter = ["persona", "kind", "state"]
    list_display_links = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[Operation]:
        return Operation.objects.select_related("persona").defer("request")

    def outcome(self, operation: Operation) -> str:
        counts = (f"{name.replace('_', ' ')}: {value}" for name, value in operation.result.items() if value)
        return operation.error or operation.progress or ", ".join(counts)
