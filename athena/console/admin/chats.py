"""Channels, people, their messages, and the tokens that bring them in."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db import models
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator
from unfold.widgets import UnfoldAdminTextInputWidget

from athena.console.admin.base import Admin, KeptAdmin, ReadOnlyAdmin
from athena.console.forgetting import forget_link
from athena.console.pages import page
from channels_app import chats, linking, tokens
from channels_app.models import Channel, Message, Person, Token
from personas.errors import Invalid
from personas.options import check_time_zone


class ChannelForm(forms.ModelForm[Channel]):
    def clean_time_zone(self) -> str:
        try:
            return str(self.cleaned_data["time_zone"] and check_time_zone(self.cleaned_data["time_zone"]))
        except ValueError as error:
            raise forms.ValidationError(f"{error}.") from None


@admin.register(Channel)
class ChannelAdmin(KeptAdmin):
    form = ChannelForm
    list_display = ["key", "name", "persona", "kind", "audience", "dial", "last_message_at"]
    list_filter = ["persona", "kind"]
    list_select_related = ["persona"]
    search_fields = ["name", "external_id"]
    readonly_fields = ["persona", "key", "kind", "name", "topic", "forget"]

    def get_fields(self, request: HttpRequest, obj: Channel | None = None) -> list[str]:
        return [
            *self.readonly_fields,
            *(["privacy", "dial"] if obj and obj.kind == Channel.Kind.GROUP else []),
            "time_zone",
        ]

    def forget(self, channel: Channel) -> str:
        return forget_link(channel)

    def audience(self, channel: Channel) -> str:
        return channel.privacy if channel.kind == Channel.Kind.GROUP else "this person"

    def save_model(self, request: HttpRequest, channel: Channel, form: ChannelForm, change: bool) -> None:
        chats.change_settings(channel, **form.cleaned_data)


@admin.register(Person)
class PersonAdmin(KeptAdmin):
    list_display = ["name", "accounts", "persona", "role", "created_at"]
    list_filter = ["persona", "role"]
    search_fields = ["name", "identities__external_id"]
    fields = ["persona", "accounts", "name", "role", "memories", "forget"]
    readonly_fields = ["persona", "accounts", "memories", "forget"]
    actions = ["link", "unlink"]
    formfield_overrides = {models.TextField: {"widget": UnfoldAdminTextInputWidget}}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Person]:
        return Person.objects.select_related("persona").prefetch_related("identities")

    def accounts(self, person: Person) -> str:
        return ", ".join(map(str, person.identities.all()))

    def memories(self, person: Person) -> str:
        url = reverse("admin:memory_memory_changelist", query={"person__id__exact": person.pk})
        return format_html('<a class="link" href="{}">What she remembers of them</a>', url)

    def forget(self, person: Person) -> str:
        return forget_link(person)

    @admin.action(description="Link: these are one person")
    def link(self, request: HttpRequest, people: QuerySet[Person]) -> None:
        kept, *others = people.order_by("pk")
        self.act_on(request, others, lambda other: linking.link(kept, other), f"linked to {kept}.")

    @admin.action(description="Unlink: each account is a person of its own")
    def unlink(self, request: HttpRequest, people: QuerySet[Person]) -> None:
        later = [identity for person in people for identity in person.identities.order_by("pk")[1:]]
        self.act_on(request, later, linking.unlink, "unlinked.")


@admin.register(Message)
class MessageAdmin(ReadOnlyAdmin):
    list_display = ["time", "channel", "sender_name", "beginning", "outcome"]
    list_filter = ["channel__persona"]
    list_select_related = ["channel", "attention", "delivery"]
    fields = ["channel", "external_id", "sender_name", "time", "text", "outcome", "forget"]
    search_fields = ["text"]
    ordering = ["-pk"]

    @admin.display(description="Text")
    def beginning(self, message: Message) -> str:
        return Truncator(message.text[:200]).chars(80)

    def forget(self, message: Message) -> str:
        return forget_link(message)

    def outcome(self, message: Message) -> str:
        if delivery := getattr(message, "delivery", None):
            return f"{delivery.state} {delivery.detail}"
        return str(getattr(message, "attention", "imported"))


class TokenForm(forms.ModelForm[Token]):
    def clean(self) -> None:
        try:
            if not self.errors:
                tokens.platform_for(**{key: self.cleaned_data[key] for key in ("name", "scope", "platform")})
        except Invalid as error:
            self.add_error(error.field, error.cause)


@admin.register(Token)
class TokenAdmin(Admin):
    """Deleting a token revokes it."""

    form = TokenForm
    list_display = ["name", "scope", "platform", "persona", "created_at"]
    list_select_related = ["persona"]
    fields = ["name", "scope", "persona", "platform"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, token: Any, form: TokenForm, change: bool) -> None:
        token.secret = tokens.issue(token)

    def response_add(self, request: HttpRequest, token: Any, post_url_continue: str | None = None) -> HttpResponse:
        about = "Copy it now. Only its hash is stored, so it cannot be shown again."
        return page(request, "document.html", f"The token {token.name}", about=about, text=token.secret)
