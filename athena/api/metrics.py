from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView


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
