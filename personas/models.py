from django.contrib.postgres.fields import ArrayField
from django.db import models

from athena.core.fields import PhraseField
from personas.formats.native import LORE, MAX_NAME, SOUL
from personas.formats.plain_names import answers_to
from personas.mood import Traits


class Persona(models.Model):
    slug = models.SlugField(max_length=64, unique=True, allow_unicode=True)
    # The files' own text is what is stored, so comments and unknown keys survive an export.
    files = models.JSONField(default=dict)
    # Read from the files whenever they are saved. `manner` is persona.yaml as JSON text, since jsonb reorders keys.
    name = models.CharField(max_length=MAX_NAME)
    aliases = ArrayField(models.CharField(max_length=MAX_NAME), default=list)
    language = models.CharField(max_length=8, default="en")
    manner = models.TextField(default="{}")
    big_five = models.JSONField(default=dict)
    nickname = models.CharField(max_length=MAX_NAME, blank=True)
    greetings = ArrayField(models.TextField(), default=list)
    group_greetings = ArrayField(models.TextField(), default=list)
    example_dialogues = ArrayField(models.TextField(), default=list)
    constant_lore = models.TextField(blank=True)  # of her lorebooks
    has_avatar = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @property
    def names(self) -> list[str]:
        """Everything that she answers to."""
        return answers_to(self.name, self.nickname, self.aliases)

    @property
    def traits(self) -> Traits:
        return Traits(**self.big_five)

    @property
    def soul(self) -> str:
        return str(self.files[SOUL])

    @property
    def lore(self) -> str:
        return str(self.files.get(LORE, ""))


class Presence(models.Model):
    persona = models.OneToOneField(Persona, models.CASCADE, primary_key=True, related_name="presence")
    asleep_until = models.DateTimeField(null=True)  # emptied when she wakes
    is_muted = models.BooleanField(default=False)
    timers_are_paused = models.BooleanField(default=False)  # by a restore, or an import with her memories
    is_disabled = models.BooleanField(default=False)
    # The latest of her days whose morning, and whose evening, has come.
    morning_of = models.DateField(null=True)
    evening_of = models.DateField(null=True)

    def __str__(self) -> str:
        state = "disabled" if self.is_disabled else "asleep" if self.is_asleep else "awake"
        return f"{state}, muted" if self.is_muted else state

    @property
    def is_asleep(self) -> bool:
        return self.asleep_until is not None


class PersonaFile(models.Model):
    """A file in her folder that is not one of her texts: a lorebook, her avatar, or one kept for export."""

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="attachments")
    path = models.TextField()
    content = models.BinaryField()

    class Meta:
        db_table = "personas_attachment"
        constraints = [models.UniqueConstraint(fields=["persona", "path"], name="one_attachment_per_path")]

    def __str__(self) -> str:
        return self.path


class LoreEntry(models.Model):
    """An entry of a lorebook, or a section of a long lore.md. Her files stay the truth."""

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="lore_entries")
    book = models.TextField()
    book_tokens = models.PositiveIntegerField(default=0)
    entry = models.JSONField()  # the fields of personas.lore.entries.Entry
    vector = models.BinaryField(null=True)  # float32
    embedder = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "lore entries"

    def __str__(self) -> str:
        return f"An entry of {self.book}"


class SoulRevision(models.Model):
    """Her soul and her other text files after one change."""

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    files = models.JSONField()
    author = PhraseField()
    reason = PhraseField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["persona", "number"], name="one_revision_per_number")]

    def __str__(self) -> str:
        return f"Revision {self.number}"


class StoredOption(models.Model):
    """One changed option, for a persona or, with none, for the installation."""

    persona = models.ForeignKey(Persona, models.CASCADE, null=True, blank=True, related_name="+")
    key = models.CharField(max_length=64)
    value = models.JSONField()

    class Meta:
        db_table = "personas_setting"
        constraints = [
            models.UniqueConstraint(fields=["persona", "key"], nulls_distinct=False, name="one_value_per_key")
        ]

    def __str__(self) -> str:
        return self.key
