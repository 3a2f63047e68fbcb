"""Endpoints that are failing now. A fallback that answers in their place would otherwise hide them."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from athena.llm.models import Endpoint, ModelCall, Task

_NOT_STORED = ("environment", "local")


def failing_endpoints() -> list[ModelCall]:
    """The last call to each endpoint, where that failed within a day. A connection test that works clears it."""
    recent = ModelCall.objects.filter(created_at__gt=timezone.now() - timedelta(days=1))
    failed = recent.filter(state=ModelCall.State.FAILED, task__in=Task.values, seconds__isnull=False)
    is_in_use = Q(endpoint__in=Endpoint.objects.values("name")) | Q(endpoint__in=_NOT_STORED)
    return [
        call
        for call in failed.filter(is_in_use).order_by("endpoint", "-pk").distinct("endpoint")
        if not recent.filter(pk__gt=call.pk, endpoint=call.endpoint, state=ModelCall.State.DONE).exists()
    ]
