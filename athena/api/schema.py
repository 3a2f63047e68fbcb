"""The OpenAPI schema: what it cannot work out from the views, and its own route."""

from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.renderers import OpenApiJsonRenderer
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers

BY_PERSONA = OpenApiParameter("persona", str, description="A persona's slug.")


_FAILURES = {"4XX": "A refusal that names its cause.", "503": "Something that it needs is busy or away."}


class Cause(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()
    fields = serializers.DictField(child=serializers.CharField())  # type: ignore[assignment]


class Error(serializers.Serializer[Any]):
    error = Cause()


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "athena.api.access.BearerToken"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class SchemaWithErrors(AutoSchema):
    def get_operation(self, *args: Any, **options: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **options)
        if operation:
            error = self.resolve_serializer(Error(), "response").ref
            for status, description in _FAILURES.items():
                content = {"application/json": {"schema": error}}
                operation["responses"][status] = {"description": description, "content": content}
        return operation


@require_safe
def document(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_rendered(), OpenApiJsonRenderer.media_type)


@cache
def _rendered() -> bytes:
    """Once, since it is slow to make and anyone may ask for it."""
    schema = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    return OpenApiJsonRenderer().render(schema, renderer_context={})
