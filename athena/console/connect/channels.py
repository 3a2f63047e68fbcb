"""Each channel's own settings."""

from typing import Any

from django import forms
from django.db.models import F, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from athena.console.forms import Suggesting, time_zones
from athena.console.pages import attempt, go, page, paged, persona_page, submitted
from athena.console.settings.option_fields import SOURCES, OptionFields, with_source
from athena.core.phrases import phrase, translated
from athena.llm import routing
from athena.llm.models import Endpoint, Task
from athena.mind.life import silences
from channels_app import chat_options, chats
from channels_app.models import Channel
from personas import config
from personas.models import Persona
from personas.options import PER_CHANNEL, check_time_zone


class ChannelForm(OptionFields):
    dial = forms.ChoiceField(label=_("When she speaks"), choices=Channel.Dial, widget=forms.RadioSelect)
    privacy = forms.ChoiceField(label=_("Who may hear of it"), choices=Channel.Privacy, widget=forms.RadioSelect)
    time_zone = forms.CharField(
        label=_("Time zone"),
        required=False,
        widget=Suggesting(time_zones),
        help_text=_("Her clock in this chat, for reminders and for “yesterday”."),
    )
    endpoint = forms.ModelChoiceField(
        Endpoint.objects.all(), label=_("Model"), required=False, help_text=_("For her replies in this chat.")
    )

    def __init__(self, channel: Channel, data: Any) -> None:
        super().__init__(data, initial=vars(channel) | {"endpoint": channel.endpoint_id})
        inherited, sources = config.options_for(channel.persona_id), config.sources_for(channel.persona_id)
        self.fields["time_zone"].widget.attrs["placeholder"] = inherited.time_zone
        with_source(self.fields["time_zone"], SOURCES[sources["time_zone"]], is_own=bool(channel.time_zone))
        model = translated(routing.describe(Task.REPLY, channel.persona_id)[1])
        vars(self.fields["endpoint"])["empty_label"] = _("Inherited: %(value)s") % {"value": model}
        with_source(self.fields["endpoint"], _("From the Models page"), is_own=channel.endpoint_id is not None)
        self.add_options(PER_CHANNEL, channel.persona, channel.options, inherited, sources)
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
    form, done = ChannelForm(found, submitted(request)), gettext_noop("Settings saved.")
    if "resume" in request.POST:
        attempt(request, lambda: silences.hush(found, None), gettext_noop("She may speak there again."), found)
        return go(persona, "channel", pk)
    if name := request.POST.get("inherit"):
        back = {"time_zone": ""} if name == "time_zone" else {name: None} if name in (*PER_CHANNEL, "endpoint") else {}
        attempt(request, lambda: _change(found, back), done, found)
        return go(persona, "channel", pk)
    if form.is_valid():
        changes = {name: form.cleaned_data[name] for name in form.changed_data} | form.changed_options()
        detail = ", ".join(name if name == "chat_note" else f"{name}: {value}" for name, value in changes.items())
        if attempt(request, lambda: _change(found, changes), done, found, detail=detail, form=form):
            return go(persona, "channels")
    members = found.memberships.count()
    return page(request, "connect/channel.html", str(found), channel=found, form=form, members=members)


def _change(channel: Channel, changes: dict[str, Any]) -> None:
    if columns := {name: changes.pop(name) for name in ("dial", "privacy", "time_zone", "endpoint") if name in changes}:
        chats.change_settings(channel, **columns)
    chat_options.change(channel, changes)
