from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from athena.console.pages import number_in, page, persona_page
from channels_app import chats
from memory.audience import audience_in
from memory.recall import recall
from memory.search.candidates import Limits
from memory.search.request import Search
from personas.config import options_for
from personas.models import Persona

RESULTS = 20
LONGEST_QUERY = 2000


@persona_page
def search(request: HttpRequest, persona: Persona) -> HttpResponse:
    """The same recall as a turn's, under the audience of the chosen channel."""
    words, channels = request.GET.get("q", "").strip()[:LONGEST_QUERY], list(persona.channels.order_by("name", "pk"))
    channel = next((each for each in channels if each.pk == number_in(request, "channel")), None)
    hits = []
    if words:
        now = timezone.now().astimezone(chats.zone_of(channel, options_for(persona.pk)))
        hits = recall(Search(persona, audience_in(persona.pk, channel), words, now, limits=Limits(wanted=RESULTS)))
    return page(
        request,
        "memory/search.html",
        _("Search as she would"),
        words=words,
        channels=channels,
        channel=channel,
        hits=hits,
    )
