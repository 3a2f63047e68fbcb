"""Her files as they stand in the editor, and what there is to say about them."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from athena.console.forms import Form, Text, text_area
from athena.core.phrases import translated
from athena.core.text import estimate_tokens
from athena.mind.context.preview import character_from, system_sections
from athena.upkeep.persona_files import revision_of
from personas.errors import AthenaError, InvalidFile
from personas.formats import advice, native
from personas.formats.advice import Rule
from personas.models import Persona

FILES = {
    "soul": (native.SOUL, _("Who she is, in the first person. Every sentence should change what she does.")),
    "manner": (native.MANNER, _("How she talks, what she answers to (name, aliases) and what interests her.")),
    "lore": (native.LORE, _("Her world: places, people and background that she simply knows.")),
    "episodes": (native.EPISODES, _("What she lived through before her first chat.")),
    "relationships": (
        native.RELATIONSHIPS,
        _("Whom she knows already. The key “user” is where she starts with a stranger."),
    ),
}
_FIELD_OF = {path: field for field, (path, _about) in FILES.items()}
_ADVICE = {
    Rule.THIRD_PERSON: _(
        "This describes her from outside. Write it as “I”, so that she is herself and not playing a part."
    ),
    Rule.SAFETY_RULE: _(
        "This reads like a safety rule. It will colour how she talks and stop nothing: safety.yaml does that."
    ),
    Rule.TOO_SHORT: _("It is short, so she may sound like anyone. Aim for 350 to 500 words."),
    Rule.TOO_LONG: _(
        "It is long. Keep what changes her behaviour, and move background to lore.md. Aim for 350 to 500 words."
    ),
}
_SECTIONS = {
    "who": _("There is no section “Who I am”: what she does, and a contradiction that she knows about."),
    "beliefs": _("There is no section “What I believe”: the values that decide things for her."),
    "others": _("There is no section “Me and the people here”: how she treats whoever she talks to."),
    "speech": _("There is no section “How I talk”: how long, and when a catchphrase comes out."),
    "dislikes": _("There is no section “What I don't like”: up to three things that get a reaction."),
}


@dataclass(frozen=True)
class Remark:
    field: str
    line: int | None
    text: StrOrPromise

    @property
    def file(self) -> str:
        return FILES[self.field][0]


class DraftForm(Form):
    base = forms.IntegerField(widget=forms.HiddenInput, min_value=1, max_value=2**31 - 1)
    reason = forms.CharField(label=_("What changed, and why"), required=False, max_length=1000)

    def __init__(self, persona: Persona, data: Any = None) -> None:
        latest = persona.revisions.values_list("number", flat=True)[0]
        super().__init__(
            data, initial={"base": latest} | {field: persona.files.get(path, "") for path, field in _FIELD_OF.items()}
        )
        self.persona, self.latest = persona, latest
        for field, (path, about) in FILES.items():
            widget = text_area(24, spellcheck="false", autocapitalize="off")
            self.fields[field] = Text(label=path, help_text=about, required=False, strip=False, widget=widget)

    def file_fields(self) -> list[forms.BoundField]:
        return [self[field] for field in FILES]

    def changes(self) -> dict[str, str]:
        """What differs from the revision that the editor opened with, so that others' edits to other files stay."""
        if not self.is_valid():
            return {}
        opened = revision_of(self.persona, self.cleaned_data["base"]).files
        written = {path: self.cleaned_data[field] for path, field in _FIELD_OF.items() if field in self.data}
        return {path: text for path, text in written.items() if text != opened.get(path, "").replace("\r\n", "\n")}

    def draft(self) -> dict[str, str]:
        return dict(self.persona.files | self.changes())


def review(persona: Persona, files: dict[str, str]) -> dict[str, Any]:
    """Errors, advice, and the prompt that these files would give. No model is called."""
    soul = files.get(native.SOUL, "")
    errors = [error for path in _FIELD_OF if (error := _error_in(path, files.get(path, "")))]
    found: dict[str, Any] = {"errors": errors, "words": advice.count_words(soul), "names": persona.names}
    if not errors:
        try:
            her = character_from(persona, files)
            found["names"] = Persona(name=her.name, aliases=her.aliases).names
            found["sections"] = [(part, estimate_tokens(part.text)) for part in system_sections(persona, her)]
            found["tokens"] = sum(tokens for _part, tokens in found["sections"])
        except AthenaError as error:
            found["prompt_problem"] = translated(str(error))
    advised = advice.advise(soul[: native.MAX_SOUL_CHARACTERS], found["names"])
    return found | {
        "advice": [Remark("soul", each.line, _SECTIONS.get(each.section) or _ADVICE[each.rule]) for each in advised]
    }


def _error_in(path: str, text: str) -> Remark | None:
    """Each file is read apart, so that an error in one does not hide an error in the next."""
    try:
        native.parse({native.SOUL: "I", path: text}, fallback_name="")
    except InvalidFile as error:
        return Remark(_FIELD_OF[path], error.line, translated(error.problem))
    return None
