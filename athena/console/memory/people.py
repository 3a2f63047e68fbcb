"""The people whom she knows, and her history with each."""

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from athena.console.pages import attempt, go, number_in, page, paged, persona_page
from channels_app import account_links, people
from channels_app.keys import parse_key
from channels_app.models import Identity, Message, Person
from memory import profiles, store
from memory.audience import Audience
from memory.models import Memory, Relationship
from personas.models import Persona

MEMORIES_SHOWN = 60
MESSAGES_SHOWN = 8


def searched(request: HttpRequest, persona: Persona) -> QuerySet[Person]:
    words = request.GET.get("q", "").strip()
    by_account = Identity.objects.filter(persona=persona, external_id__icontains=words.rpartition(":")[2])
    matches = Q(name__icontains=words) | Q(pk__in=by_account.values("person")) if words else Q()
    return persona.people.filter(matches).prefetch_related("identities")


@persona_page
def listing(request: HttpRequest, persona: Persona) -> HttpResponse:
    found = paged(request, searched(request, persona).order_by("-pk"))
    latest = Relationship.objects.filter(person__in=found.rows).order_by("person", "-pk").distinct("person")
    bonds = {bond.person_id: bond for bond in latest}
    rows = [(each, bonds.get(each.pk)) for each in found.rows]
    return page(request, "memory/people.html", _("People"), page=found, rows=rows)


@persona_page
def person(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    found = get_object_or_404(persona.people, pk=pk)
    if request.method == "POST":
        _change(request, persona, found)
        return go(persona, "person", pk)
    theirs = persona.memories.filter(Q(person=found) | Q(tie__other=found)).order_by("-happened_at", "-pk")
    memories = store.load(theirs.values_list("pk", flat=True)[:MEMORIES_SHOWN])
    identities = list(found.identities.order_by("pk"))
    everywhere = Audience(persona.pk, list(persona.channels.values_list("pk", flat=True)))
    return page(
        request,
        "memory/person.html",
        found.name,
        person=found,
        identities=identities,
        profile=profiles.ask_facts(everywhere, [found.pk], "", timezone.localdate()).get(),
        channels=persona.channels.filter(memberships__identity__in=identities).distinct(),
        history=[each for each in memories if each.kind == Memory.Kind.RELATIONSHIP],
        memories=[each for each in memories if each.kind != Memory.Kind.RELATIONSHIP],
        words=Message.objects.filter(sender__in=identities).select_related("channel").order_by("-pk")[:MESSAGES_SHOWN],
    )


def _change(request: HttpRequest, persona: Persona, found: Person) -> None:
    def link() -> None:
        other = people.get_identity(persona, parse_key(request.POST.get("same_as", "").strip(), field=""))
        account_links.link(found, other.person)

    if "unlink" in request.POST:
        identity = get_object_or_404(found.identities, pk=number_in(request, "unlink"))
        attempt(request, lambda: account_links.unlink(identity), gettext_noop("Unlinked an account."), found)
    elif "name" in request.POST:
        attempt(request, lambda: people.rename(found, request.POST["name"]), gettext_noop("Renamed."), found)
    else:
        attempt(request, link, gettext_noop("Linked an account."), found)
