"""What attention has learned from each group, and the operator's marks that it learns from."""

from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST

from athena.console.pages import attempt, page, paged, persona_page
from athena.mind.attention import fits, learning
from channels_app.models import Channel, Message
from personas.models import Persona


@persona_page
def listing(request: HttpRequest, persona: Persona) -> HttpResponse:
    groups = persona.channels.filter(kind=Channel.Kind.GROUP).select_related("attention_fit")
    shown = paged(request, groups.order_by(F("last_message_at").desc(nulls_last=True), "pk"))
    return page(request, "together/attention.html", _("Attention"), page=shown, fewest=learning.FEWEST_LABELS)


@persona_page
@require_POST
def mark(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    message = get_object_or_404(Message.objects.select_related("channel"), channel__persona=persona, pk=pk)
    is_for_her = {"yes": True, "no": False}.get(request.POST.get("for_her", ""))
    done = gettext_noop("Took a mark away.") if is_for_her is None else gettext_noop("Marked a message.")
    # The audit log outlives a forgetting, so it names the channel and not the message.
    attempt(request, lambda: fits.mark(message, is_for_her), done, message.channel)
    back = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(back, request.get_host()):
        back = reverse("console:message", args=[persona.slug, pk])
    return redirect(f"{back}#m{pk}")
