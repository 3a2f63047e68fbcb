from datetime import datetime, timedelta

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from athena.core.fields import PhraseField
from athena.llm.quirks import PROVIDERS

# These tables were released under that label, so their migrations are in personas/migrations.
APP_LABEL = "personas"
DEFAULT_CONTEXT_WINDOW = 32_768


class Task(models.TextChoices):
    REPLY = "reply", _("Replies")
    SUMMARY = "summary", _("Summaries")
    CONSOLIDATION = "consolidation", _("Consolidation")
    DELEGATION = "delegation", _("Delegated work")
    VISION = "vision", _("Describing pictures")
    EMBEDDING = "embedding", _("Embeddings")


class Trial(models.TextChoices):
    """Calls that an operator makes. They are counted like the others, and have no route of their own."""

    REHEARSAL = "rehearsal", _("Rehearsals")
    REWRITE = "rewrite", _("Rewriting a soul")
    TEST = "test", _("Connection tests")
    EVALUATION = "evaluation", _("Evaluations")


class ServiceKind(models.TextChoices):
    """Calls to a service that is not a chat model. Each counts as one token, at the service's price for a call."""

    SEARCH = "search", _("Web search")
    SPEECH = "speech", _("Her voice")
    TRANSCRIPTION = "transcription", _("Hearing voice messages")
    IMAGE = "image", _("Making pictures")
    VIDEO = "video", _("Making video")


class Endpoint(models.Model):
    """One model at one OpenAI-compatible address."""

    name = models.SlugField(_("name"), max_length=64, unique=True, help_text=_("Your own short name for it."))
    base_url = models.CharField(
        _("base URL"),
        max_length=500,
        validators=[
            RegexValidator(r"^https?://[^\s/@?#]+(/[^\s?#]*)?\Z", _("Give an http(s) address with no key in it."))
        ],
        help_text=_("For example https://api.deepseek.com/v1"),
    )
    encrypted_key = models.TextField(blank=True, editable=False)
    model = models.CharField(_("model"), max_length=200)
    is_default = models.BooleanField(_("default"), default=False, help_text=_("Used for every task that has no route."))
    provider = models.CharField(
        _("quirks"),
        max_length=32,
        blank=True,
        choices=[(name, name) for name in PROVIDERS],
        help_text=_("Whose quirks to follow. Left empty, the address and the model's name decide."),
    )
    has_tools = models.BooleanField(_("calls tools"), default=True, help_text=_("The model can call tools."))
    can_see = models.BooleanField(
        _("sees pictures"),
        default=True,
        help_text=_("Pictures from chats are sent to it. If it refuses one, she goes on without."),
    )
    has_inline_reasoning = models.BooleanField(
        _("may think aloud"),
        default=True,
        help_text=_("It may write reasoning into its answer. With this and tools off, plain text streams."),
    )
    context_window = models.PositiveIntegerField(
        _("context window"), default=DEFAULT_CONTEXT_WINDOW, validators=[MinValueValidator(1024)]
    )
    max_output_tokens = models.PositiveIntegerField(
        _("longest answer, in tokens"), default=4096, validators=[MinValueValidator(16)]
    )
    timeout_seconds = models.PositiveIntegerField(
        _("time-out, in seconds"),
        default=120,
        validators=[MinValueValidator(1), MaxValueValidator(3600)],
        help_text=_("The longest that one call may take."),
    )
    input_price = models.FloatField(
        _("input price"), default=0, validators=[MinValueValidator(0)], help_text=_("For a million tokens.")
    )
    cached_price = models.FloatField(
        _("cached input price"),
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text=_("Empty means the input price."),
    )
    output_price = models.FloatField(
        _("output price"), default=0, validators=[MinValueValidator(0)], help_text=_("For a million tokens.")
    )
    extra_body = models.JSONField(
        _("extra parameters"), default=dict, blank=True, help_text=_('Added to each request: {"temperature": 0.8}')
    )

    class Meta:
        app_label = APP_LABEL
        ordering = ["name"]
        verbose_name, verbose_name_plural = _("model endpoint"), _("model endpoints")

    def __str__(self) -> str:
        return self.name


class Route(models.Model):
    """The endpoint for one task, for one persona or for all."""

    task = models.CharField(_("task"), max_length=32, choices=Task)
    persona = models.ForeignKey(
        "personas.Persona",
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("persona"),
        help_text=_("Empty means all."),
    )
    endpoint = models.ForeignKey(Endpoint, models.PROTECT, related_name="+", verbose_name=_("model endpoint"))
    fallback = models.ForeignKey(
        Endpoint,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("fallback"),
        help_text=_("Tried when the first fails."),
    )

    class Meta:
        app_label = APP_LABEL
        verbose_name, verbose_name_plural = _("task route"), _("task routes")
        constraints = [
            models.UniqueConstraint(fields=["task", "persona"], nulls_distinct=False, name="one_route_per_task")
        ]

    def __str__(self) -> str:
        return str(self.get_task_display())


class Lesson(models.Model):
    """One change to an endpoint's requests, made because it refused them as they were."""

    ABILITIES = ("has_tools", "can_see")
    # What costs her something is tried again after this long. A quirk costs nothing, and stays.
    LASTS = dict.fromkeys(ABILITIES, timedelta(hours=1)) | {"context_window": timedelta(days=1)}

    endpoint = models.CharField(max_length=64)  # by name, since the environment's has no row
    model = models.TextField()
    mark = models.CharField(max_length=64, help_text="Tells one address and model from another.")
    setting = models.CharField(max_length=64)  # a field of Profile or of Quirks
    value = models.JSONField()
    words = PhraseField(help_text="The provider's own, without the key or anything that it quoted.")
    learned_at = models.DateTimeField()

    class Meta:
        app_label = APP_LABEL
        ordering = ["endpoint", "setting"]
        constraints = [models.UniqueConstraint(fields=["endpoint", "setting"], name="one_lesson_per_setting")]

    def __str__(self) -> str:
        return f"{self.endpoint}: {self.setting}"

    @property
    def due_at(self) -> datetime | None:
        return self.learned_at + self.LASTS[self.setting] if self.setting in self.LASTS else None

    @property
    def is_due(self) -> bool:
        return self.due_at is not None and self.due_at <= timezone.now()


class ModelCall(models.Model):
    """The cost of one request. It holds no text, and is written before the request is made."""

    class State(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    persona = models.ForeignKey("personas.Persona", models.SET_NULL, null=True, related_name="+")
    task = models.CharField(max_length=32, choices=[*Task.choices, *Trial.choices, *ServiceKind.choices])
    channel = models.TextField(blank=True)
    payer = models.BigIntegerField(null=True, help_text="The id of the person whose share of the budget it is.")
    is_for_an_owner = models.BooleanField(default=False, help_text="Or for an operator. It is part of no share.")
    endpoint = models.CharField(max_length=64)
    model = models.TextField()
    state = models.CharField(max_length=16, choices=State, default=State.RUNNING)
    prompt_tokens = models.PositiveIntegerField()
    completion_tokens = models.PositiveIntegerField()
    cached_tokens = models.PositiveIntegerField(default=0)
    estimated = models.BooleanField(default=True, help_text="The provider did not report these counts.")
    cost = models.FloatField(default=0)
    key_mark = models.CharField(max_length=16, blank=True, help_text="Tells one key from another, and nothing of it.")
    key_was_refused = models.BooleanField(default=False)
    seconds = models.FloatField(null=True)
    first_token_seconds = models.FloatField(null=True)
    error = PhraseField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        app_label = APP_LABEL
        ordering = ["-id"]
        indexes = [models.Index(fields=["key_mark", "id"], name="calls_by_key")]

    def __str__(self) -> str:
        return f"{self.task} by {self.model}"
