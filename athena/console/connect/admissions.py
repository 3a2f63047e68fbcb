"""Choosing which groups and people she hears through a connection."""

from django import forms
from django.db.models import Case, Q, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from athena.console.forms import Form
from athena.console.pages import attempt, go, page, paged, persona_page, submitted
from channels_app.connections import admissions
from channels_app.models import Admission, Channel
from personas.models import Persona

_DONE = {"approved": gettext_noop("She hears them from now on."), "blocked": gettext_noop("She does not hear them.")}


class AdmissionForm(Form):
    kind = forms.ChoiceField(
        label=_("Kind"), choices={Channel.Kind.GROUP: _("Group"), Channel.Kind.PRIVATE: _("Person")}
    )
    subject = forms.CharField(
        label=_("Id"), help_text=_("As in a channel's or a person's key, without the platform: group:12345.")
    )
    state = forms.ChoiceField(label=_("State"), choices={"approved": _("Heard"), "blocked": _("Blocked")})


@persona_page
def listing(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    connection, form = get_object_or_404(persona.connections, pk=pk), AdmissionForm(submitted(request))
    if form.is_valid():
        data = form.cleaned_data
        if attempt(request, lambda: admissions.decide(connection, **data), _DONE[data["state"]], connection, form=form):
            return go(persona, "connection", pk) if "back" in request.POST else redirect(request.get_full_path())
    words = request.GET.get("q", "").strip()
    found = connection.admissions.filter(Q(name__icontains=words) | Q(subject__icontains=words))
    rows = paged(request, found.order_by(Case(When(state=Admission.State.WAITING, then=0), default=1), "-pk"))
    return page(request, "connect/admissions.html", _("Whom she hears"), connection=connection, page=rows, form=form)
