from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from athena.console.pages import page
from athena.console.tables import Table
from athena.core.phrases import translated
from athena.upkeep.backups import access
from channels_app import tokens
from channels_app.models import Token
from personas.errors import Invalid


class TokenForm(forms.ModelForm[Token]):
    def clean(self) -> None:
        try:
            if not self.errors:
                data = vars(self.instance) | self.cleaned_data
                tokens.check_personal(scope=data["scope"], is_personal=data["is_personal"])
                if not self.instance.pk:
                    tokens.platform_for(**{key: data[key] for key in ("name", "scope", "platform")})
        except Invalid as error:
            self.add_error(error.field, translated(error.cause))


class TokenAdmin(Table):
    about = _("Adapters and front ends sign in with a token. Deleting one revokes it.")
    when_empty = _("Make one for each program that talks to her.")
    form = TokenForm
    list_display = ["numbered", "scope", "platform", "for_whom", "is_personal", "created_at"]
    list_select_related = ["persona"]
    fields = ["name", "scope", "persona", "platform", "is_personal"]

    @admin.display(description=_("name"), ordering="name")
    def numbered(self, token: Token) -> str:
        return str(token)

    @admin.display(description=_("persona"))
    def for_whom(self, token: Token) -> Any:
        return token.persona or _("All personas")

    def get_readonly_fields(self, request: HttpRequest, obj: Token | None = None) -> list[str]:
        return ["name", "scope", "persona", "platform"] if obj else []

    def save_model(self, request: HttpRequest, token: Any, form: TokenForm, change: bool) -> None:
        if change:
            token.save(update_fields=["is_personal"])
        else:
            token.secret = tokens.issue(token)

    def delete_model(self, request: HttpRequest, token: Any) -> None:
        access.revoke(token)

    def response_add(self, request: HttpRequest, token: Any, post_url_continue: str | None = None) -> HttpResponse:
        about = gettext("Copy the token now. Only its hash is stored, so it cannot be shown again.")
        return page(
            request,
            "secret.html",
            str(token),
            about=about,
            secrets=[(Token._meta.verbose_name, token.secret)],
            back=reverse("admin:channels_app_token_changelist"),
        )
