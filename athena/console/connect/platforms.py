"""Connecting her to the places where people talk."""

from typing import Any

from django import forms
from django.conf import settings
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from athena.console import audit
from athena.console.forms import SharedForm
from athena.console.pages import attempt, go, page, persona_page, submitted
from athena.core.phrases import translated
from channels_app import claims
from channels_app.connections import services
from channels_app.connections.abilities import abilities_of
from channels_app.models import Admission, Connection
from channels_app.platforms.description import Ability, Platform, Setting
from channels_app.platforms.registry import described, platform_named, platforms
from personas.models import Persona

WAITING_SHOWN = 20
ABILITY_NAMES = {
    Ability.GROUP: _("Group chats"),
    Ability.PRIVATE: _("Private chats"),
    Ability.PROACTIVE: _("Writing first"),
    Ability.IMAGE: _("Sending pictures"),
    Ability.VIDEO: _("Sending video"),
    Ability.VOICE: _("Sending voice"),
    Ability.STICKER: _("Sending stickers"),
    Ability.QUOTE: _("Quoting"),
    Ability.MENTION: _("Mentioning people"),
    Ability.REACT: _("Reacting with an emoji"),
    Ability.POKE: _("Poking"),
    Ability.WITHDRAW: _("Withdrawing her messages"),
    Ability.TYPING: _("Showing that she is typing"),
}
_GENERATED = {"url": _("Address"), "token": _("Access token"), "secret": _("Signing secret")}


class ConnectionForm(SharedForm):
    def __init__(self, platform: Platform, connection: Connection | None, data: Any) -> None:
        stored = services.plain_settings(connection) | {"is_open": connection.is_open} if connection else {}
        super().__init__(data, initial=stored)
        self.settings = [each for each in platform.settings if not each.is_generated]
        self.fields |= {each.name: _field(each, is_new=connection is None) for each in self.settings}
        self.fields["is_open"] = forms.BooleanField(
            label=_("Hear every chat"),
            required=False,
            help_text=_("Otherwise each new group and person waits for your approval."),
        )
        if connection is None:
            self.fields["platform"] = forms.CharField(
                label=_("Platform name"),
                initial="" if platform.serves_outbox else platform.key or platform.name,
                help_text=_("Its channels and people are named after it. A second account needs another."),
            )
        if platform.serves_outbox:
            del self.fields["is_open"]

    def changes(self) -> dict[str, Any]:
        changed = {name: self.cleaned_data[name] for name in self.changed_data}
        settings = {each.name: changed[each.name] for each in self.settings if each.name in changed}
        # An empty secret keeps the stored one, so a dash clears it.
        return {
            "settings": {name: "" if new == "-" else new for name, new in settings.items()},
            "is_open": changed.get("is_open"),
        }


def _field(setting: Setting, *, is_new: bool) -> forms.Field:
    shared: dict[str, Any] = {
        "label": translated(setting.label),
        "help_text": translated(setting.hint),
        "initial": setting.default,
    }
    shared["required"] = setting.is_required and (is_new or not setting.is_secret)
    if isinstance(setting.default, int):
        return (
            forms.BooleanField(**shared)
            if isinstance(setting.default, bool)
            else forms.IntegerField(min_value=0, **shared)
        )
    if setting.is_secret:
        shared["help_text"] += "" if is_new else f" {gettext('Empty keeps what is stored, and a dash clears it.')}"
        shared["widget"] = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(**shared)


@persona_page
def listing(request: HttpRequest, persona: Persona) -> HttpResponse:
    if "claim" in request.POST:
        return _claim_code(request, persona)
    waiting = Count("admissions", filter=Q(admissions__state=Admission.State.WAITING))
    hers = persona.connections.annotate(waiting=waiting).order_by("pk")
    rows = [(each, described(each.adapter), *services.state_of(each)) for each in hers]
    return page(request, "connect/platforms.html", _("Platforms"), rows=rows, platforms=platforms().values())


@persona_page
def add(request: HttpRequest, persona: Persona, adapter: str) -> HttpResponse:
    platform, made = platform_named(adapter), list[Connection]()
    form = ConnectionForm(platform, None, submitted(request))

    def connect() -> None:
        made.append(services.connect(persona, adapter, platform=form.cleaned_data["platform"], **form.changes()))

    if form.is_valid() and attempt(
        request, connect, gettext_noop("Made a connection."), persona, detail=adapter, form=form
    ):
        return _hand_over(request, persona, made[0])
    return page(request, "connect/new_connection.html", translated(platform.title), platform=platform, form=form)


@persona_page
def connection(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    found = get_object_or_404(persona.connections, pk=pk)
    platform, (state, detail) = described(found.adapter), services.state_of(found)
    form = ConnectionForm(platform, found, submitted(request))
    if form.is_valid():
        done, names = gettext_noop("Settings saved."), ", ".join(form.changed_data)
        if attempt(request, lambda: services.change(found, **form.changes()), done, found, detail=names, form=form):
            return go(persona, "connection", pk)
    may_scan = found.code_to_scan and state == Connection.State.WAITING and request.user.is_superuser
    return page(
        request,
        "connect/connection.html",
        translated(platform.title),
        connection=found,
        platform=platform,
        form=form,
        standing=state,
        detail=detail,
        address=services.address_of(found, _our_address(request)) if platform.is_dialled else "",
        code=_drawn(found.code_to_scan) if may_scan else "",
        abilities=[(name, ABILITY_NAMES[name], each) for name, each in abilities_of(found).items()],
        admissions=found.admissions.filter(state=Admission.State.WAITING).order_by("-pk")[:WAITING_SHOWN],
        has_token=any(each.is_generated for each in platform.settings),
    )


@persona_page
@require_POST
def act(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    found, asked = get_object_or_404(persona.connections, pk=pk), request.POST
    if "delete" in asked:
        attempt(request, found.delete, gettext_noop("Deleted a connection."), persona, detail=found.platform)
        return go(persona, "connections")
    if "renew" in asked:
        attempt(request, lambda: services.change(found, renew=True), gettext_noop("Started the sign-in afresh."), found)
        return _hand_over(request, persona, Connection.objects.get(pk=pk))
    if "answer" in asked:
        attempt(
            request,
            lambda: services.give_answer(found, asked["answer"].strip()),
            gettext_noop("Gave the number."),
            found,
        )
    elif ability := asked.get("permit") or asked.get("withhold"):
        withheld = {*found.withheld, ability} - {asked.get("permit", "")}
        done = gettext_noop("Permitted.") if "permit" in asked else gettext_noop("No longer permitted.")
        attempt(request, lambda: services.change(found, withheld=withheld), done, found, detail=ability)
    else:
        done = (
            gettext_noop("Switched a connection on.") if "on" in asked else gettext_noop("Switched a connection off.")
        )
        attempt(request, lambda: services.change(found, is_enabled="on" in asked), done, found)
    return go(persona, "connection", pk)


def _hand_over(request: HttpRequest, persona: Persona, made: Connection) -> HttpResponse:
    """Show, once, what the other end must be given."""
    generated = services.generated(made, _our_address(request))
    if not generated:
        return go(persona, "connection", made.pk)
    return page(
        request,
        "secret.html",
        translated(described(made.adapter).title),
        about=gettext("Give this to the other end now. It is not shown here again."),
        secrets=[(_GENERATED.get(name, name), value) for name, value in generated.items() if name != "path"],
        back=reverse("console:connection", args=[persona.slug, made.pk]),
    )


def _claim_code(request: HttpRequest, persona: Persona) -> HttpResponse:
    code = claims.new_code(persona.pk)
    audit.record(request, persona, gettext_noop("Made a claim code."))
    return page(
        request,
        "secret.html",
        _("Get a claim code"),
        about=gettext(
            "Send her this within 30 minutes, in private or in a group. Whoever sends it first is her owner."
        ),
        secrets=[(_("Command"), f"/claim {code}")],
        back=reverse("console:connections", args=[persona.slug]),
    )


def _our_address(request: HttpRequest) -> str:
    return str(settings.ATHENA_PUBLIC_URL) or request.build_absolute_uri("/").rstrip("/")


def _drawn(code: str) -> str:
    import segno

    return str(segno.make(code, micro=False).svg_data_uri(scale=5, light="white"))
