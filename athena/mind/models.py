from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from athena.core.fields import PhraseField
from athena.core.leases import Leased
from athena.llm.models import ModelCall
from athena.safety.models import Confirmation
from channels_app.models import Channel, Delivery, Message, Person, Role
from memory.models import Memory
from personas.models import Persona


class Attention(models.Model):
    """Whether a message woke her, and why."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="attention")
    wake = models.BooleanField()
    score = models.FloatField()
    reasons = ArrayField(PhraseField())
    was_weighed = models.BooleanField(default=False)  # for its topic, after embedding

    def __str__(self) -> str:
        return "; ".join(self.reasons)


class AttentionMark(models.Model):
    """The operator's word on whether a message was for her."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="attention_mark")
    is_for_her = models.BooleanField()

    def __str__(self) -> str:
        return "for her" if self.is_for_her else "not for her"


class AttentionFit(models.Model):
    """What attention has learned from one group, and how the latest attempt went. It holds only numbers."""

    channel = models.OneToOneField(Channel, models.CASCADE, primary_key=True, related_name="attention_fit")
    weights = models.JSONField(default=dict)  # those in use, by sign; none leaves the shipped model alone
    position = models.PositiveBigIntegerField(default=0)  # the channel's, at the attempt
    is_stale = models.BooleanField(default=False)  # a mark has changed since
    tried_at = models.DateTimeField(null=True)
    labels = models.PositiveIntegerField(default=0)
    later_labels = models.PositiveIntegerField(default=0, help_text="Those that the scores were measured on.")
    old_score = models.FloatField(null=True, help_text="F1 without the new fit. Null if there were too few labels.")
    new_score = models.FloatField(null=True, help_text="F1 with the new fit.")
    is_better = models.BooleanField(default=False, help_text="The new fit was taken into use.")

    def __str__(self) -> str:
        return f"Attention in {self.channel}"

    @property
    def is_adjusted(self) -> bool:
        return bool(self.weights)


class LaneLease(Leased):
    """The right to run turns in one lane: a channel, or a persona's turns with no channel."""

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="+")
    channel = models.ForeignKey(Channel, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["persona", "channel"], nulls_distinct=False, name="one_lease_per_lane")
        ]

    def __str__(self) -> str:
        return f"Lease until {self.expires_at}"


class Turn(models.Model):
    class State(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        INTERRUPTED = "interrupted"  # cut off before any effect, and run again
        UNKNOWN = "unknown"  # cut off after an effect, and not repeated

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="turns")
    channel = models.ForeignKey(Channel, models.CASCADE, null=True, related_name="turns", db_index=False)
    position = models.PositiveBigIntegerField(default=0, help_text="The last message of the channel that it saw.")
    role = models.CharField(max_length=8, choices=Role, blank=True, help_text="Empty when no sender woke her.")
    requester = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="+")
    is_prompted = models.BooleanField(default=True, help_text="Someone was waiting for her; otherwise it is proactive.")
    is_delegated = models.BooleanField(default=False, help_text="A worker's, on a task. It runs beside her own turns.")
    state = models.CharField(max_length=12, choices=State, default=State.RUNNING)
    error = PhraseField(blank=True)
    started_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)
    retry_at = models.DateTimeField(null=True, help_text="It failed, and what woke her is put to her again then.")
    # What its prompts and tool results held, by id, so that forgetting and the audience rule can follow it.
    seen_messages = ArrayField(models.BigIntegerField(), default=list)
    seen_memories = ArrayField(models.BigIntegerField(), default=list)
    seen_turns = ArrayField(models.BigIntegerField(), default=list)
    used_messages = ArrayField(models.BigIntegerField(), default=list)  # those that woke her, or were recalled
    used_memories = ArrayField(models.BigIntegerField(), default=list)
    origins = ArrayField(models.BigIntegerField(), default=list)
    is_scrubbed = models.BooleanField(default=False, help_text="Its text was erased, as it held something forgotten.")

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(fields=["persona"], condition=Q(state="running"), name="running_turns"),
            models.Index(fields=["channel", "id"], name="turns_in_order"),
            models.Index(fields=["retry_at"], condition=Q(retry_at__isnull=False), name="turns_to_retry"),
            models.Index(fields=["started_at"], condition=Q(state__in=["failed", "unknown"]), name="troubled_turns"),
        ]

    def __str__(self) -> str:
        return f"Turn {self.pk}"

    @property
    def seconds(self) -> float | None:
        return (self.finished_at - self.started_at).total_seconds() if self.finished_at else None


class Stimulus(models.Model):
    """A stored reason to think. It is waiting until a turn takes it."""

    MESSAGE = "message"
    CONFIRMATION = "confirmation"
    FORGOTTEN = "forgotten"
    LINK = "link"  # an account waits to be linked to the one here
    LINKED = "linked"
    TOPIC = "topic"
    TIMER = "timer"
    ACTIVITY = "activity"
    REACH_OUT = "reach_out"
    FOLLOW_UP = "follow_up"
    MORNING = "morning"
    EVENING = "evening"
    READING = "reading"
    WOKE = "woke"
    TASK = "task"
    WORK = "work"
    PROMPTS = (MESSAGE, CONFIRMATION, FORGOTTEN, LINK, LINKED)  # someone is waiting for her
    APPROACHES = (REACH_OUT, FOLLOW_UP)  # she would be writing first
    HER_OWN_IDEAS = (TOPIC, TIMER, *APPROACHES)
    HER_OWN_TIME = (MORNING, EVENING, READING)  # each has a turn to itself, and what she writes in it is kept
    OURS = (*PROMPTS, *HER_OWN_IDEAS, *HER_OWN_TIME, ACTIVITY, WOKE, TASK, WORK)
    ALARMS = (TIMER, CONFIRMATION, FORGOTTEN, EVENING)  # these reach her in her sleep
    IS_OWED = Q(turn=None) | Q(turn__retry_at__isnull=False)  # it waits for a turn, or for another try

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="+")
    channel = models.ForeignKey(Channel, models.CASCADE, null=True, related_name="+")
    kind = models.CharField(max_length=64)
    text = models.TextField(blank=True)
    data = models.JSONField(null=True, blank=True)
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="stimuli")
    confirmation = models.ForeignKey(Confirmation, models.CASCADE, null=True, related_name="+")
    memory = models.ForeignKey(Memory, models.SET_NULL, null=True, related_name="+")  # the timer, or the interest
    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="+", db_index=False)  # who woke her
    asker = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="+")  # who wanted the timer or the task
    role = models.CharField(max_length=8, choices=Role, blank=True)  # where no person is behind it
    turn = models.ForeignKey(Turn, models.CASCADE, null=True, related_name="stimuli")
    interruptions = models.PositiveSmallIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    failed_at = models.DateTimeField(null=True)  # when a turn first failed on it
    created_at = models.DateTimeField(auto_now_add=True)
    due_at = models.DateTimeField()

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "stimuli"
        indexes = [
            models.Index(fields=["channel", "due_at"], condition=Q(turn=None), name="waiting_stimuli"),
            models.Index(fields=["person", "due_at"], name="stimuli_by_person"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def wording(self) -> str:
        return self.message.text if self.message else self.memory.text if self.memory else self.text


class Step(models.Model):
    """One request to a model, and what came back."""

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="steps")
    call = models.OneToOneField(ModelCall, models.PROTECT, related_name="+")
    reasoning = models.TextField(blank=True)
    text = models.TextField(blank=True)
    finish_reason = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Step {self.pk}"


class PromptText(models.Model):
    """A piece of prompt, stored once however many steps used it."""

    digest = models.CharField(max_length=64, primary_key=True)
    text = models.TextField()

    def __str__(self) -> str:
        return self.digest


class PromptPart(models.Model):
    step = models.ForeignKey(Step, models.CASCADE, related_name="parts")
    message = models.CharField(max_length=16)  # system, user, tools or transcript
    section = models.CharField(max_length=64)
    content = models.ForeignKey(PromptText, models.PROTECT, related_name="parts")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.section


class ToolCall(models.Model):
    class State(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        INVALID = "invalid"
        REFUSED = "refused"
        UNKNOWN = "unknown"

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="tool_calls")
    step = models.ForeignKey(Step, models.CASCADE, null=True, related_name="tool_calls")  # None: a confirmed call
    name = models.CharField(max_length=64)
    arguments = models.TextField(blank=True)
    state = models.CharField(max_length=12, choices=State)
    verdict = models.CharField(max_length=20, blank=True)
    verdict_reason = PhraseField(blank=True)
    has_effect = models.BooleanField(default=False)
    result = models.TextField(blank=True)
    seconds = models.FloatField(null=True)
    deliveries = models.ManyToManyField(Delivery, related_name="tool_calls")
    confirmation = models.ForeignKey(Confirmation, models.SET_NULL, null=True, related_name="tool_calls")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class MoodChange(models.Model):
    """Her mood just after a turn moved it."""

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="mood_changes")
    turn = models.ForeignKey(Turn, models.SET_NULL, null=True, related_name="mood_changes")
    valence = models.FloatField()
    arousal = models.FloatField()
    valence_step = models.FloatField(default=0)
    arousal_step = models.FloatField(default=0)
    # Of a strong feeling, which shows at once. Some show only in their own chat: see moods.py.
    felt_valence = models.FloatField(null=True)
    felt_arousal = models.FloatField(null=True)
    shows_everywhere = models.BooleanField(default=False, db_default=False)
    cause = models.ForeignKey(Message, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["created_at"], condition=Q(felt_valence__isnull=False), name="strong_feelings")]

    def __str__(self) -> str:
        return f"valence {self.valence:+.2f}, arousal {self.arousal:.2f}"


class Nap(models.Model):
    """She is asleep in one chat, and awake in the others."""

    channel = models.OneToOneField(Channel, models.CASCADE, primary_key=True, related_name="nap")
    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"Asleep until {self.until}"


class StopRequest(models.Model):
    """A person has told her to stop writing to them. It holds until they write to her again."""

    person = models.OneToOneField(Person, models.CASCADE, primary_key=True, related_name="stop_request")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Stop request of person {self.pk}"


class Switch(models.Model):
    """With no persona it is for all of them, and with no channel for all of hers."""

    subject = models.CharField(max_length=120, help_text="mcp:NAME, skill:NAME, plugin:NAME or service:KIND.")
    persona = models.ForeignKey(Persona, models.CASCADE, null=True, related_name="+")
    channel = models.ForeignKey(Channel, models.CASCADE, null=True, related_name="+")
    is_on = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["subject", "persona", "channel"], nulls_distinct=False, name="one_switch")
        ]

    def __str__(self) -> str:
        return self.subject


class PluginFault(models.Model):
    plugin = models.TextField()
    doing = models.TextField()
    cause = models.TextField()
    count = models.PositiveBigIntegerField(default=0)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["plugin", "doing"], name="one_plugin_fault")]

    def __str__(self) -> str:
        return f"{self.plugin}, in {self.doing}: {self.cause}"
