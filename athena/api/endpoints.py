"""Model endpoints, and which task uses which."""

from typing import Any

from django.db.models import ProtectedError
from drf_spectacular.utils import extend_schema_field
from rest_framework import mixins, serializers, viewsets

from athena.llm import routing
from athena.llm.models import Endpoint, Lesson, Route
from personas.errors import Conflict
from personas.models import Persona


class LessonSerializer(serializers.ModelSerializer[Lesson]):
    class Meta:
        model = Lesson
        fields = ["setting", "value", "words", "learned_at"]


class EndpointSerializer(serializers.ModelSerializer[Endpoint]):
    api_key = serializers.CharField(write_only=True, required=False, allow_blank=True, max_length=4000)
    lessons = serializers.SerializerMethodField(help_text="What its refusals have taught. Any update forgets them.")

    class Meta:
        model = Endpoint
        exclude = ["id", "encrypted_key"]

    @extend_schema_field(LessonSerializer(many=True))
    def get_lessons(self, endpoint: Endpoint) -> Any:
        return LessonSerializer(Lesson.objects.filter(endpoint=endpoint.name), many=True).data

    def create(self, data: dict[str, Any]) -> Endpoint:
        return self.update(Endpoint(is_default=not Endpoint.objects.exists()), data)

    def update(self, endpoint: Endpoint, data: dict[str, Any]) -> Endpoint:
        api_key = data.pop("api_key", None)
        for name, value in data.items():
            setattr(endpoint, name, value)
        routing.save_endpoint(endpoint, api_key=api_key)
        return endpoint


class Endpoints(viewsets.ModelViewSet[Endpoint]):
    """The first endpoint becomes the default. Keys can be written and never read."""

    queryset = Endpoint.objects.all()
    serializer_class = EndpointSerializer
    lookup_field = "name"
    is_installation_wide = True

    def perform_destroy(self, endpoint: Endpoint) -> None:
        try:
            endpoint.delete()
        except ProtectedError:
            raise Conflict(f"A route or a channel still uses {endpoint.name!r}. Change that first.") from None


class RouteSerializer(serializers.ModelSerializer[Route]):
    persona = serializers.SlugRelatedField(slug_field="slug", queryset=Persona.objects, allow_null=True, default=None)
    endpoint = serializers.SlugRelatedField(slug_field="name", queryset=Endpoint.objects)
    fallback = serializers.SlugRelatedField(slug_field="name", queryset=Endpoint.objects, allow_null=True, default=None)

    class Meta:
        model = Route
        fields = ["id", "task", "persona", "endpoint", "fallback"]
        validators: list[Any] = []

    def create(self, data: dict[str, Any]) -> Route:
        routing.check_fallback(data["endpoint"], data["fallback"])
        return Route.objects.update_or_create(task=data.pop("task"), persona=data.pop("persona"), defaults=data)[0]


class Routes(mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Route]):
    """Posting a task and persona that have a route replaces it."""

    queryset = Route.objects.select_related("persona", "endpoint", "fallback")
    serializer_class = RouteSerializer
    is_installation_wide = True
