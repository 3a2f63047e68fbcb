"""Accounts that are hers. Registering one connects nothing."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from athena.console.forms import Form
from athena.console.pages import attempt, go, number_in, page, persona_page, submitted
from channels_app.connections.services import state_of
from channels_app.platforms.registry import described
from personas.models import Persona


class AccountForm(Form):
    site = forms.CharField(label=_("Site"), max_length=100, help_text=_("Such as Bilibili."))
    handle = forms.CharField(label=_("Her name there"), max_length=200)
    url = forms.URLField(label=_("Address"), max_length=500, required=False, assume_scheme="https")
    note = forms.CharField(
        label=_("Notes"), max_length=500, required=False, help_text=_("She may repeat it in any chat.")
    )


@persona_page
def accounts(request: HttpRequest, persona: Persona) -> HttpResponse:
    if "remove" in request.POST:
        account = get_object_or_404(persona.accounts, pk=number_in(request, "remove"))
        attempt(request, account.delete, gettext_noop("Removed an account."), persona, detail=str(account))
        return go(persona, "accounts")
    form = AccountForm(submitted(request))
    if form.is_valid() and attempt(
        request, lambda: persona.accounts.create(**form.cleaned_data), gettext_noop("Registered an account.")
    ):
        return go(persona, "accounts")
    connected = [(each, described(each.adapter), state_of(each)[0]) for each in persona.connections.exclude(account="")]
    return page(
        request,
        "connect/accounts.html",
        _("Her accounts"),
        form=form,
        connected=connected,
        accounts=persona.accounts.all(),
    )
