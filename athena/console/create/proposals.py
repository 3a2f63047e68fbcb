"""Changes that she would like to make to her own soul."""

from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from athena.console.pages import attempt, go, number_in, page, paged, persona_page
from memory import growth
from memory.audience import audience_in
from memory.models import SoulProposal
from personas.models import Persona


@persona_page
def proposals(request: HttpRequest, persona: Persona) -> HttpResponse:
    hers = SoulProposal.objects.filter(persona=persona)
    if request.method == "POST":
        proposal, approve = get_object_or_404(hers, pk=number_in(request, "proposal")), "approve" in request.POST
        done = gettext_noop("Approved her proposal.") if approve else gettext_noop("Rejected her proposal.")
        by = request.user.get_username()
        attempt(
            request, lambda: growth.decide(proposal, approve=approve, by=by), done, persona, detail=f"#{proposal.pk}"
        )
        return go(persona, "proposals")
    found = paged(request, hers.order_by(Case(When(state=SoulProposal.State.WAITING, then=0), default=1), "-pk"))
    open_ones = set(audience_in(persona.pk, None).narrow(hers).values_list("pk", flat=True))
    for each in found.rows:
        each.persona = persona
    rows = [(each, growth.diff_of(each).splitlines(), each.pk in open_ones) for each in found.rows]
    return page(request, "create/proposals.html", _("Her proposals"), page=found, rows=rows)
