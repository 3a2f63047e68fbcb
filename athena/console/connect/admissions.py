"""Choosing which groups and people she hears through a connection."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Case, Q, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.html import format_html_join
from django.utils.safestring import mark_safe
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from athena.console.forms import Form, Suggesting
from athena.console.pages import attempt, go, page, paged, persona_page, submitted
from athena.core.text import storable
from channels_app.connections import admissions, subjects
from channels_app.models import Admission, Channel, Connection
from channels_app.platforms.registry import described
from personas.models import Persona

_DONE = {"approved": gettext_noop("She hears them from now on."), "blocked": gettext_noop("She does not hear them.")}
_KINDS = {Channel.Kind.GROUP.value: _("Group"), Channel.Kind.PRIVATE.value: _("Person")}


class AdmissionForm(Form):
    kind = forms.ChoiceField(label=_("Kind"), choices=_KINDS)
    subject = forms.CharField(label=_("Id"))
    state = forms.ChoiceField(label=_("State"), choices={"approved": _("Heard"), "blocked": _("Blocked")})

    def __init__(self, connection: Connection, data: Any) -> None:
        super().__init__(data)
        examples = [f"{_KINDS[kind]}: {form.example}" for kind, form in described(connection.adapter).ids.items()]
        self.fields["subject"].widget = Suggesting(lambda: subjects.met(connection))
        self.fields["subject"].help_text = format_html_join(
            mark_safe("<br>"), "{}", zip([_("Choose one whom she has met, or type an id."), *examples])
        )


@persona_page
def listing(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    connection = get_object_or_404(persona.connections, pk=pk)
    form = AdmissionForm(connection, submitted(request))
    if _removed(request, connection) or (form.is_valid() and _chosen(request, connection, form)):
        return go(persona, "connection", pk) if "back" in request.POST else redirect(request.get_full_path())
    words = request.GET.get("q", "").strip()
    found = connection.admissions.filter(Q(name__icontains=words) | Q(subject__icontains=words))
    rows = paged(request, found.order_by(Case(When(state=Admission.State.WAITING, then=0), default=1), "-pk"))
    void = [each.pk for each in rows.rows if not each.name and subjects.names_nobody(each)]
    context = {"connection": connection, "page": rows, "form": form, "void": void}
    return page(request, "connect/admissions.html", _("Whom she hears"), **context)


def _chosen(request: HttpRequest, connection: Connection, form: AdmissionForm) -> bool:
    data = form.cleaned_data
    if not attempt(request, lambda: admissions.choose(connection, **data), _DONE[data["state"]], connection, form=form):
        return False
    if not subjects.understood(connection, data["subject"], data["kind"]).is_met:
        messages.warning(request, _("She has not met anyone by that id yet. Check that it is the right one."))
    return True


def _removed(request: HttpRequest, connection: Connection) -> bool:
    if "remove" in request.POST:
        row = {name: storable(request.POST.get(name, "")) for name in ("kind", "subject")}
        done = gettext_noop("Removed from the list. They are as new to her.")
        attempt(request, lambda: admissions.remove(connection, **row), done, connection)
    return "remove" in request.POST
