"""What the console's own pages share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Generic, TypeVar

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Model, QuerySet
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django_stubs_ext import StrOrPromise

from athena.console import audit
from athena.console.navigation import choose_persona
from athena.core.phrases import translated
from personas.errors import AthenaError, Invalid
from personas.models import Persona
from personas.services import get_persona

PAGE_SIZE = 40
View = Callable[..., HttpResponse]
Row = TypeVar("Row", bound=Model)


def operator_page(view: View) -> View:
    return admin.site.admin_view(view)


def persona_page(view: View) -> View:
    """She is named in the address and not only in the session, so two tabs cannot act on each other's persona."""

    @wraps(view)
    def with_persona(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponse:
        persona = get_persona(slug)
        choose_persona(request, persona)
        return view(request, persona, **arguments)

    return operator_page(with_persona)


def page(request: HttpRequest, template: str, title: StrOrPromise, **context: Any) -> HttpResponse:
    return render(request, f"console/{template}", admin.site.each_context(request) | {"title": title} | context)


def refusal(request: HttpRequest, status: int, title: str, cause: str) -> HttpResponse:
    response = page(request, "refusal.html" if request.user.is_staff else "signed_out.html", title, cause=cause)
    response.status_code = status
    return response


def go(persona: Persona, name: str, *arguments: object) -> HttpResponse:
    return redirect(f"console:{name}", persona.slug, *arguments)


def attempt(
    request: HttpRequest,
    action: Callable[[], object],
    done: str,
    subject: Model | None = None,
    *,
    detail: str = "",
    form: BaseForm | None = None,
) -> bool:
    """Make a change and audit it, or tell why not. `done` is English. With no subject, the action returns it."""
    try:
        with transaction.atomic():
            result = action()
            audit.record(request, subject or result, done, detail)
    except AthenaError as error:
        if form and isinstance(error, Invalid) and error.field in form.fields:
            form.add_error(error.field, translated(error.cause))
        elif form:
            form.add_error(None, translated(error.cause if isinstance(error, Invalid) else str(error)))
        else:
            messages.error(request, translated(str(error)))
        return False
    messages.success(request, gettext(done))
    return True


def submitted(request: HttpRequest) -> Any:
    """What to bind a form to."""
    return request.POST if request.method == "POST" else None


def number_in(request: HttpRequest, name: str, default: int = 0) -> int:
    written = request.POST.get(name) or request.GET.get(name, "")
    return int(written) if written.isascii() and written.isdigit() and len(written) < 16 else default


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    number: int
    has_more: bool


def paged(request: HttpRequest, rows: QuerySet[Row]) -> Page[Row]:
    """With no total, since counting is what makes long lists slow."""
    number = max(number_in(request, "page"), 1)
    found = list(rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE + 1])
    return Page(found[:PAGE_SIZE], number, len(found) > PAGE_SIZE)
