"""Adding a memory, and correcting one."""

import copy
import re
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from athena.console.forms import Form, Text, text_area
from athena.console.pages import attempt, go, page, persona_page, submitted
from channels_app.models import Channel, Identity
from memory import corrections, store
from memory.models import Fact, Memory
from personas.models import Persona

Kind = Memory.Kind
ANYWHERE = "anywhere"


class Items(Text):
    """A list, written with something between its items."""

    def __init__(self, between: str, split_on: str, **options: Any) -> None:
        super().__init__(required=False, max_length=1500, **options)
        self.between, self.split_on = between, split_on

    def prepare_value(self, value: Any) -> Any:
        return self.between.join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [item.strip() for item in re.split(self.split_on, super().clean(value)) if item.strip()]


def _long(label: Any, *, required: bool = True, most: int = 1500) -> Text:
    return Text(label=label, required=required, max_length=most, widget=text_area())


def _short(label: Any, help_text: Any = "") -> Text:
    return Text(label=label, max_length=300, help_text=help_text)


_FEELING = {
    "feeling": Text(label=_("How she feels about them"), required=False, max_length=1500),
    "closeness": forms.IntegerField(label=_("Closeness, 0 to 10"), min_value=0, max_value=10),
}
FIELDS: dict[str, dict[str, forms.Field]] = {
    Kind.FACT: {
        "subject": _short(_("Who or what"), _("Such as Ann.")),
        "relation": _short(_("Relation"), _("Such as “lives in”.")),
        "value": _short(_("Value"), _("Such as Bergen.")),
        "aspect": forms.ChoiceField(
            label=_("In their profile"), required=False, choices=[("", _("Other")), *Fact.Aspect.choices]
        ),
        "occasions": Items(
            "\n", "\n", label=_("When it will matter"), widget=text_area(), help_text=_("One to a line.")
        ),
    },
    Kind.EPISODE: {
        "summary": _long(_("What happened")),
        "details": _long(_("Details"), required=False),
        "emotions": Items(", ", "[,，、]", label=_("Feelings"), help_text=_("With commas between.")),
    },
    Kind.DEEP: {
        "happened": _long(_("What happened")),
        "felt": _long(_("What she felt then")),
        "understanding": _long(_("How she sees it now")),
    },
    Kind.RELATIONSHIP: _FEELING | {"notes": Items("\n", "\n", label=_("Notes"), widget=text_area())},
    Kind.TIE: {"description": _long(_("What they are to each other"))},
    Kind.DIARY: {"text": _long(_("Text"))},
    Kind.SUMMARY: {"text": _long(_("Text"), most=20_000)},
    **{kind: {"text": _long(_("Text"), most=300)} for kind in (Kind.HABIT, Kind.INTEREST, Kind.STYLE, Kind.DOING)},
    Kind.STICKER: {"text": _long(_("What it expresses"), most=200)},
    Kind.NICKNAME: {"name": Text(label=_("Nickname"), min_length=2, max_length=20)},
    Kind.SLANG: {"phrase": Text(label=_("Word or joke"), max_length=40), "meaning": _short(_("Meaning"))},
    Kind.NOTE: {"topic": _short(_("Topic")), "body": _long(_("Text"), most=5000)},
    **{kind: {"text": _long(_("Text"), most=1000)} for kind in (Kind.GOAL, Kind.TIMER)},
}
# With each kind's name in a consolidation, whose checks an addition goes through.
ADDABLE: dict[str, str] = {
    Kind.FACT: "facts",
    Kind.EPISODE: "episodes",
    Kind.DEEP: "deep",
    Kind.RELATIONSHIP: "relationships",
    Kind.TIE: "ties",
    Kind.HABIT: "habits",
    Kind.DIARY: "diary",
    Kind.INTEREST: "interests",
    Kind.SLANG: "slang",
}


class MemoryForm(Form):
    def __init__(self, kind: str, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields |= copy.deepcopy(FIELDS[kind])


class NewMemoryForm(MemoryForm):
    def __init__(self, persona: Persona, kind: str, *args: Any, **options: Any) -> None:
        super().__init__(kind, *args, **options)
        self.kind, self.channels = kind, {str(each.pk): each for each in persona.channels.order_by("name", "pk")}
        if kind in (Kind.RELATIONSHIP, Kind.TIE):
            known = Identity.objects.filter(persona=persona).select_related("person").order_by("person__name")
            people = [("", "…"), *((str(each), f"{each.person} ({each})") for each in known)]
            whom = {"person": _("Person")} | ({"other": _("And")} if kind == Kind.TIE else {})
            self.fields = {
                name: forms.ChoiceField(label=label, choices=people) for name, label in whom.items()
            } | self.fields
        self.fields["where"] = forms.ChoiceField(
            label=_("Where she learned it"),
            help_text=_("This decides where she may bring it up. What she learns in a private chat stays there."),
            choices=[("", "…"), (ANYWHERE, _("Nowhere: she may bring it up in any chat")), *self.channels.items()],
        )

    def written(self) -> tuple[Channel | None, dict[str, Any]]:
        change = dict(self.cleaned_data)
        if self.kind == Kind.TIE:
            change["people"] = [change.pop("person"), change.pop("other")]
        if self.kind == Kind.RELATIONSHIP:
            change["note"] = " ".join(change.pop("notes"))
        return self.channels.get(change.pop("where")), {ADDABLE[self.kind]: [change]}


@persona_page
def add(request: HttpRequest, persona: Persona, kind: str) -> HttpResponse:
    if kind not in ADDABLE:
        raise Http404
    form, kept = NewMemoryForm(persona, kind, submitted(request), initial=request.GET.dict()), list[Memory]()

    def keep() -> None:
        kept.extend(corrections.add_memories(persona, *form.written()))

    if form.is_valid() and attempt(request, keep, gettext_noop("Added a memory."), persona, detail=kind, form=form):
        return go(persona, "memory", kept[0].pk)
    kinds = [(each, Kind(each).label) for each in ADDABLE]
    return page(request, "memory/form.html", gettext("Add a memory"), form=form, kind=kind, kinds=kinds)


@persona_page
def correct(request: HttpRequest, persona: Persona, pk: int) -> HttpResponse:
    editable = persona.memories.filter(kind__in=FIELDS, is_authored=False)
    memory = store.in_its_layer(get_object_or_404(store.with_layers(editable), pk=pk))
    form = MemoryForm(
        memory.kind, submitted(request), initial={name: getattr(memory, name) for name in FIELDS[memory.kind]}
    )
    done = gettext_noop("Corrected a memory.")
    if form.is_valid() and attempt(
        request, lambda: corrections.correct(memory, form.cleaned_data), done, persona, detail=f"#{pk}", form=form
    ):
        return go(persona, "memory", pk)
    return page(request, "memory/form.html", gettext("Correct this memory"), form=form, memory=memory)
