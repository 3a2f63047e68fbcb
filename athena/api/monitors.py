"""What monitors ask: /healthz and /metrics."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from athena.upkeep import health


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    checks = health.checks()
    return JsonResponse({"ok": all(checks.values()), **checks}, status=200 if all(checks.values()) else 503)


@extend_schema(exclude=True)
class Metrics(APIView):
    is_installation_wide = True

    def get(self, request: Request) -> HttpResponse:
        from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

        from athena.upkeep.metrics import Installation

        return HttpResponse(generate_latest(Installation()), content_type=CONTENT_TYPE_PLAIN_0_0_4)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Only errors are JSON, so a scraper need not accept it."""
        return super().perform_content_negotiation(request, force=True)
