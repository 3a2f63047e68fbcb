from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from athena.upkeep import health


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    checks = health.checks()
    return JsonResponse({"ok": all(checks.values()), **checks}, status=200 if all(checks.values()) else 503)
