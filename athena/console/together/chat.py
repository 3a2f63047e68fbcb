"""Talking with her from the console: alone, or as several invented people in a group."""

from urllib.parse import quote

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from athena.console.pages import PAGE_SIZE, number_in, page, persona_page
from athena.console.together.explanations import explained
from athena.llm import routing
from athena.llm.models import Task
from athena.mind.life import greeting
from athena.safety import confirmations
from channels_app import chats, outbox, transcripts
from channels_app.keys import CONSOLE, Key
from channels_app.models import Channel, Identity
from personas.models import Persona
from personas.presence import presence_of

# No account's name holds a colon, so an invented speaker cannot be mistaken for an operator.
INVENTED = "invented:"


@persona_page
def private(request: HttpRequest, persona: Persona) -> HttpResponse:
    return _show(request, persona, _("Chat"), Key(CONSOLE, request.user.get_username()), Channel.Kind.PRIVATE)


@persona_page
def group(request: HttpRequest, persona: Persona) -> HttpResponse:
    known = Identity.objects.filter(persona=persona, platform=CONSOLE, external_id__startswith=INVENTED)
    names = [each.removeprefix(INVENTED) for each in known.order_by("pk").values_list("external_id", flat=True)[:20]]
    key = Key(CONSOLE, f"group:{request.user.get_username()}")
    speakers = dict.fromkeys([_("Ada"), _("Ben"), *names])
    return _show(request, persona, _("Try a group"), key, Channel.Kind.GROUP, speakers=speakers, invented=INVENTED)


def _show(request: HttpRequest, persona: Persona, title: str, key: Key, kind: str, **context: object) -> HttpResponse:
    user = request.user.get_username()
    if request.POST:
        greeting.greet(persona=persona, key=key, kind=kind, user=user, number=number_in(request, "greeting"))
        return redirect(request.path)
    choices = greeting.greetings_for(persona, kind, user)
    channel, presence = chats.find_channel(persona, key), presence_of(persona.pk)
    shown = transcripts.before(channel, None, PAGE_SIZE) if channel else []
    outbox.mark_shown_on_socket(shown)  # the page's socket starts after these
    lines = explained(shown, presence)
    model_state, model = routing.describe(Task.REPLY, persona.pk)
    return page(
        request,
        "together/chat.html",
        title,
        channel=channel,
        lines=lines,
        has_earlier=len(lines) == PAGE_SIZE,
        socket=f"/ws/chat/{quote(persona.slug)}/{quote(str(key))}/?kind={kind}" + "&greeting=none" * (len(choices) > 1),
        greetings=choices if len(choices) > 1 else [],
        presence=presence,
        model=model,
        model_state=model_state,
        held=confirmations.waiting().filter(channel=channel).first() if channel else None,
        **context,
    )
