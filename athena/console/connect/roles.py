from django import forms
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from athena.console.forms import Form
from athena.console.memory.people import searched
from athena.console.pages import attempt, page, paged, persona_page, submitted
from channels_app import people
from channels_app.keys import parse_key
from channels_app.models import Person, Role
from personas.models import Persona


class RoleForm(Form):
    identity = forms.CharField(label=_("Account"), help_text=_("As platform:id, such as qq:12345."))
    role = forms.ChoiceField(label=_("Role"), choices=Role, initial=Role.TRUSTED)


@persona_page
def roles(request: HttpRequest, persona: Persona) -> HttpResponse:
    form = RoleForm(submitted(request))

    def give() -> Person:
        key = parse_key(form.cleaned_data["identity"], field="identity")
        return people.set_role(persona=persona, key=key, role=form.cleaned_data["role"])[0]

    if form.is_valid() and attempt(
        request, give, gettext_noop("Role saved."), detail=form.cleaned_data["role"], form=form
    ):
        return redirect(request.get_full_path())
    rank = Case(*(When(role=role, then=role.rank) for role in Role))
    known = paged(request, searched(request, persona).order_by(rank.desc(), "-pk"))
    return page(request, "connect/roles.html", _("Roles"), page=known, form=form, roles=Role.choices)
