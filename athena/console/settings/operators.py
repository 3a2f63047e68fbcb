import copy
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import password_validation, update_session_auth_hash
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldAdminSelectWidget

from athena.console import audit, sign_in
from athena.console.pages import operator_page, page, paged
from athena.console.tables import Table

FULL, READ_ONLY = "full", "read_only"
_ROLES = {READ_ONLY: _("Read-only: sees everything, changes nothing"), FULL: _("Full operator")}


class OperatorForm(forms.ModelForm[User]):
    role = forms.ChoiceField(label=_("Role"), choices=_ROLES, widget=UnfoldAdminSelectWidget)
    new_password = forms.CharField(
        label=_("Password"),
        required=False,
        strip=False,
        widget=UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
        help_text=_("Optional: a sign-in link works without one. Empty keeps what there is."),
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial["role"] = FULL if self.instance.is_superuser else READ_ONLY

    def clean_new_password(self) -> str:
        if password := str(self.cleaned_data["new_password"]):
            password_validation.validate_password(password, self.instance)
        return password


class OperatorAdmin(Table):
    """An account is switched off and never deleted, since its part of the audit log would go with it."""

    about = _("Who may open this console. A read-only operator can read every chat and memory.")
    title = _("Operators")
    form = OperatorForm
    list_display = ["username", "rights", "is_active", "last_login"]
    actions_submit_line = ["make_link"]

    def get_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        if not request.user.is_superuser:
            return ["username", "rights", "is_active"]
        return ["username", "role", "new_password", "is_active"]

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        return ["username"] if obj else []  # their chat with her goes by it

    def get_form(self, request: HttpRequest, obj: User | None = None, **options: Any) -> Any:
        form = super().get_form(request, obj, **options)
        if obj == request.user and request.user.is_superuser:  # nobody locks themselves out
            form.base_fields = copy.deepcopy(form.base_fields)
            form.base_fields["role"].disabled = form.base_fields["is_active"].disabled = True
        return form

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.display(description=_("Role"))
    def rights(self, user: User) -> Any:
        return _ROLES[FULL if user.is_superuser else READ_ONLY]

    def save_model(self, request: HttpRequest, user: User, form: OperatorForm, change: bool) -> None:
        user.is_staff, user.is_superuser = True, form.cleaned_data["role"] == FULL
        if (password := form.cleaned_data["new_password"]) or not change:
            user.set_password(password or None)
        user.save()
        if user == request.user:
            update_session_auth_hash(request, user)

    @action(description=_("Save, and make a sign-in link"), attrs={"name": "_link"})  # type: ignore[untyped-decorator]
    def make_link(self, request: HttpRequest, user: User) -> None:
        """Only puts the button on the page: `response_change` answers it."""

    def response_add(self, request: HttpRequest, user: User, post_url_continue: str | None = None) -> HttpResponse:
        return _link_page(request, user)

    def response_change(self, request: HttpRequest, user: User) -> Any:
        return _link_page(request, user) if "_link" in request.POST else super().response_change(request, user)


def _link_page(request: HttpRequest, user: User) -> HttpResponse:
    audit.record(request, user, gettext_noop("Made a sign-in link."))
    about = gettext("Give them this link. It signs them in once, within an hour.")
    link = request.build_absolute_uri(sign_in.new_link(user))
    return page(
        request,
        "secret.html",
        user.username,
        about=about,
        secrets=[(_("Address"), link)],
        back=reverse("admin:auth_user_changelist"),
    )


@operator_page
def audit_log(request: HttpRequest) -> HttpResponse:
    found = paged(request, audit.newest_first())
    return page(request, "settings/audit.html", _("Audit log"), page=found, rows=audit.lines_for(found.rows))
