"""What endpoints' refusals have taught, in the operator's words."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from athena.console.pages import attempt, operator_page
from athena.llm import lessons
from athena.llm.models import Lesson

_MEANINGS = {
    "has_tools": _("It refused tools, so she can talk and do nothing else."),
    "can_see": _("It refused a picture, so she is shown none."),
    "context_window": _("It refused a long prompt, so she works within %(value)s tokens."),
    "reasons_with_tools": _("It takes tools only with reasoning switched off."),
    "wants_cache_marks": _("It refused the marks that ask for prompt caching."),
}
_ANY_OTHER = _("Requests to it are made with %(setting)s = %(value)s.")


@dataclass(frozen=True)
class Explained:
    lesson: Lesson
    meaning: str


def explained(rows: QuerySet[Lesson]) -> list[Explained]:
    return [Explained(each, str(_MEANINGS.get(each.setting, _ANY_OTHER)) % vars(each)) for each in rows]


@operator_page
@require_POST
def forget(request: HttpRequest, pk: int) -> HttpResponse:
    lesson = get_object_or_404(Lesson, pk=pk)
    done = gettext_noop("Forgotten. The next request tries it again.")
    attempt(request, lambda: lessons.forget(lesson.endpoint, [lesson.setting]), done, lesson)
    return redirect("admin:personas_endpoint_changelist")
