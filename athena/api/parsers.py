from collections.abc import Callable, Mapping
from functools import cache
from typing import IO, Any

from django.core.exceptions import ValidationError
from django.db import DataError
from rest_framework import exceptions
from rest_framework.exceptions import NotFound
from rest_framework.pagination import CursorPagination
from rest_framework.parsers import BaseParser
from rest_framework.serializers import BaseSerializer

from athena.core.text import MAX_VALUES, parse_json


class BoundedJSONParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        return parse_json(stream.read(), most_values=MAX_VALUES)


class NewestFirst(CursorPagination):
    ordering = "-pk"
    page_size = 50
    page_size_query_param = "limit"
    max_page_size = 200

    def paginate_queryset(self, *arguments: Any, **options: Any) -> list[Any] | None:
        """DRF decodes a cursor, and hands the position in it to the database unchecked."""
        try:
            return super().paginate_queryset(*arguments, **options)
        except (ValueError, ValidationError, DataError):
            if self.cursor is None:
                raise
            raise NotFound(self.invalid_cursor_message) from None


def validated(serializer: Callable[[], BaseSerializer[Any]], data: Any) -> Any:
    if data is None:
        raise exceptions.ValidationError({"non_field_errors": ["No data provided"]})
    return _built(serializer).run_validation(data)


@cache  # building a serializer's fields costs more than checking a message with them
def _built(serializer: Any) -> Any:
    return serializer()
