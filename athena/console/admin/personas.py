from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

from athena.console.admin.base import Admin, ReadOnlyAdmin
from athena.upkeep import persona_files
from personas.errors import Invalid, InvalidFile
from personas.formats import native
from personas.models import Persona, SoulRevision
from personas.services import check_slug

_FILES = {
    "soul_md": native.SOUL,
    "persona_yaml": native.MANNER,
    "lore_md": native.LORE,
    "episodes_yaml": native.EPISODES,
    "relationships_yaml": native.RELATIONSHIPS,
}


def _editor(path: str, help_text: str, *, rows: int = 16) -> forms.CharField:
    widget = UnfoldAdminTextareaWidget({"rows": rows, "class": "editor", "spellcheck": "false"})
    return forms.CharField(label=path, required=path == native.SOUL, strip=False, widget=widget, help_text=help_text)


class PersonaForm(forms.ModelForm[Persona]):
    soul_md = _editor(
        native.SOUL, "Who she is, in the first person. Every sentence should change what she does.", rows=24
    )
    persona_yaml = _editor(native.MANNER, "How she talks. `name` and `aliases` are what she answers to.")
    lore_md = _editor(native.LORE, "Her world.")
    episodes_yaml = _editor(native.EPISODES, "What she has lived through.", rows=8)
    relationships_yaml = _editor(native.RELATIONSHIPS, "`user` is where she starts with each new person.", rows=8)
    reason = forms.CharField(required=False, widget=UnfoldAdminTextInputWidget, help_text="Kept with the revision.")

    class Meta:
        model = Persona
        fields = ["slug"]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial.update({field: self.instance.files.get(path, "") for field, path in _FILES.items()})

    def changed_files(self) -> dict[str, str]:
        written = {path: self.cleaned_data.get(field, "").replace("\r\n", "\n") for field, path in _FILES.items()}
        return {path: text for path, text in written.items() if text != self.instance.files.get(path, "")}

    def clean(self) -> None:
        if self.errors:
            return
        try:
            check_slug(self.cleaned_data.get("slug", self.instance.slug))
            native.parse(self.instance.files | self.changed_files(), fallback_name="")
        except InvalidFile as error:
            self.add_error(next(field for field, path in _FILES.items() if path == error.file), str(error))
        except Invalid as error:
            self.add_error("slug", error.cause)


@admin.register(Persona)
class PersonaAdmin(Admin):
    form = PersonaForm
    list_display = ["name", "slug", "language", "links"]
    fields = ["slug", "links", *_FILES, "reason"]

    def get_readonly_fields(self, request: HttpRequest, obj: Persona | None = None) -> list[str]:
        return ["slug", "links"] if obj else ["links"]  # adapters, tokens and her workspace go by the slug

    @admin.display(description="Open")
    def links(self, persona: Persona) -> str:
        if not persona.pk:
            return "Save her first."
        chat, prompt = (reverse(f"console:{view}", args=[persona.slug]) for view in ("chat", "prompt"))
        return format_html('<a class="link" href="{}">Chat</a> · <a class="link" href="{}">Prompt</a>', chat, prompt)

    def save_model(self, request: HttpRequest, persona: Persona, form: PersonaForm, change: bool) -> None:
        author, reason = request.user.get_username(), form.cleaned_data["reason"]
        if change:
            persona_files.edit(persona, changes=form.changed_files(), author=author, reason=reason)
        else:
            persona.pk = persona_files.create(slug=persona.slug, files=form.changed_files(), author=author).pk
            persona.refresh_from_db()

    def delete_model(self, request: HttpRequest, persona: Persona) -> None:
        persona_files.delete(persona)

    def delete_queryset(self, request: HttpRequest, personas: QuerySet[Persona]) -> None:
        for persona in personas:
            persona_files.delete(persona)

    def get_deleted_objects(
        self, personas: Any, request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        """Listing every message would take minutes, and most of what goes cannot be deleted on its own."""
        return (
            [f"{persona.name}, with all her chats, people, memories and traces" for persona in personas],
            {},
            set(),
            [],
        )


@admin.register(SoulRevision)
class SoulRevisionAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "persona", "author", "reason", "created_at"]
    list_filter = ["persona"]
    list_select_related = ["persona"]
    fields = ["persona", "author", "reason", "created_at", "soul"]
    actions = ["restore"]

    def soul(self, revision: SoulRevision) -> str:
        return format_html('<pre class="document">{}</pre>', revision.files[native.SOUL])

    @admin.action(description="Restore her files to this revision")
    def restore(self, request: HttpRequest, revisions: QuerySet[SoulRevision]) -> None:
        author = request.user.get_username()
        self.act_on(
            request, revisions.order_by("pk"), lambda each: persona_files.restore(each, author=author), "restored."
        )
