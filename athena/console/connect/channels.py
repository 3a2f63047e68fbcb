"""Each channel's dial, privacy and clock."""

from typing import Any

from django import forms
from django.db.models import F, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from athena.console.forms import SharedForm, Suggesting, time_zones
from athena.console.pages import attempt, go, page, paged, persona_page, submitted
from athena.core.phrases import phrase, translated
from channels_app import chats
from channels_app.models import Channel
from personas.config import options_for
from personas.models import Persona
from personas.options import check_time_zone


class ChannelForm(SharedForm):
    dial = forms.ChoiceField(label=_("When she speaks"), choices=Channel.Dial, widget=forms.RadioSelect)
    privacy = forms.ChoiceField(label=_("Who may hear of it"), choices=Channel.Privacy, widget=forms.RadioSelect)
    time_zone = forms.CharField(
        label=_("Time zone"),
        required=False,
        widget=Suggesting(time_zones),
        help_text=_("Her clock in this chat, for reminders and for “yesterday”."),
    )

    def __init__(self, channel: Channel, data: Any) -> None:
        super().__init__(data, initial=vars(channel))
        self.fields["time_zone"].widget.attrs["placeholder"] = options_for(channel.persona_id).time_zone
        if channel.kind != Channel.Kind.GROUP:
            del self.fields["dial"], self.fields["privacy"]

    def clean_time_zone(self) -> str:
        try:
            return str(self.cleaned_data["time_zone"] and check_time_zone(self.cleaned_data["time_zone"]))
        except ValueError as error:
            raise forms.ValidationError(translated(phrase("{}.", error))) from None


@persona_page
def listing(request: HttpRequest, persona: Persona) -> HttpResponse:
    words = request.GET.get("q", "").strip()
    found = persona.channels.filter(Q(name__icontains=words) | Q(external_id__icontains=words) | Q(platform=words))
    ordered = found.order_by(F("last_message_at").desc(nulls_last=True), "-pk")
    return page(request, "connect/channels.html", _("Channels"), page=paged(request, ordered))


@persona_page
def channel(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    found = get_object_or_404(persona.channels, pk=pk)
    form = ChannelForm(found, submitted(request))
    if form.is_valid():
        changes = {name: form.cleaned_data[name] for name in form.changed_data}
        detail, done = ", ".join(f"{name}: {value}" for name, value in changes.items()), gettext_noop("Settings saved.")
        if attempt(request, lambda: chats.change_settings(found, **changes), done, found, detail=detail, form=form):
            return go(persona, "channels")
    return page(
        request, "connect/channel.html", str(found), channel=found, form=form, members=found.memberships.count()
    )
