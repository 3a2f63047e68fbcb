"""Her relationships as a picture: she is in the middle, and the closer someone is, the nearer they stand."""

import math
from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from athena.console.pages import page, persona_page
from memory.models import NEWCOMER, Relationship, Tie
from personas.models import Persona

MOST_PEOPLE = 30
MOST_TIES = 60
NEAREST, FURTHEST = 120, 270
WIDER = 1.35  # names run sideways


@dataclass
class GraphNode:
    name: str
    url: str
    closeness: int = 0
    feeling: str = ""
    is_authored: bool = False
    x: int = 0
    y: int = 0


@persona_page
def graph(request: HttpRequest, persona: Persona) -> HttpResponse:
    def link(name: str, pk: int | None) -> str:
        return reverse(f"console:{name}", args=[persona.slug, pk])

    hers = Relationship.objects.filter(persona=persona)
    latest = hers.exclude(person=None).order_by("person", "-pk").distinct("person").values("pk")
    authored = hers.filter(is_authored=True, channel=None).exclude(key__iexact=NEWCOMER)
    met = Relationship.objects.filter(pk__in=latest).order_by("-closeness", "-pk").values_list("pk", flat=True)
    closest = hers.filter(pk__in=[*met[:MOST_PEOPLE], *authored.values_list("pk", flat=True)])
    nodes = {}
    for row in closest.select_related("person").order_by("-closeness", "-pk")[:MOST_PEOPLE]:
        name, url = (
            (row.person.name, link("person", row.person_id)) if row.person else (row.name, link("memory", row.pk))
        )
        nodes[url] = GraphNode(name, url, row.closeness, row.feeling, row.is_authored)

    ties = []
    for tie in Tie.objects.filter(persona=persona).select_related("person", "other").order_by("-pk")[:MOST_TIES]:
        ends = [GraphNode(each.name, link("person", each.pk)) for each in (tie.person, tie.other) if each]
        if len(ends) == 2 and len({*nodes, *(end.url for end in ends)}) <= MOST_PEOPLE + 10:
            one, other = (nodes.setdefault(end.url, end) for end in ends)
            ties.append((tie, one, other))

    placed = _place(list(nodes.values()), [(one.url, other.url) for _tie, one, other in ties])
    return page(request, "memory/graph.html", _("Relationships"), nodes=placed, ties=ties, most=MOST_PEOPLE)


def _place(nodes: list[GraphNode], ties: list[tuple[str, str]]) -> list[GraphNode]:
    """Around the circle, with people who are tied to each other side by side, so that their line is short."""
    left, order = {node.url: node for node in nodes}, []

    def visit(url: str) -> None:
        if url in left:
            order.append(left.pop(url))
            for ends in ties:
                if url in ends:
                    visit(ends[ends[0] == url])

    for node in nodes:
        visit(node.url)
    for number, node in enumerate(order):
        angle, radius = (
            math.tau * number / max(len(order), 3) - 2.4,
            FURTHEST - (FURTHEST - NEAREST) * node.closeness / 10,
        )
        node.x, node.y = round(radius * math.cos(angle) * WIDER), round(radius * math.sin(angle))
    return nodes
