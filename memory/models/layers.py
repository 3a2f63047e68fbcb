"""What she remembers. A memory is never edited by her: she replaces it, and the new one inherits its sources."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from channels_app.models import Channel, Message, Person
from personas.models import Persona

NEWCOMER = "user"


class Memory(models.Model):
    """What all layers share, so that audience, search and forgetting are each written once."""

    class Kind(models.TextChoices):
        SUMMARY = "summary", _("Summary")
        EPISODE = "episode", _("Episode")
        FACT = "fact", _("Fact")
        RELATIONSHIP = "relationship", _("Relationship")
        TIE = "tie", _("Tie")
        DEEP = "deep", _("Deep memory")
        HABIT = "habit", _("Habit")
        FILE = "file", _("File")
        TIMER = "timer", _("Timer")
        GOAL = "goal", _("Goal")
        DIARY = "diary", _("Diary")
        INTEREST = "interest", _("Interest")
        PROPOSAL = "proposal", _("Soul proposal")
        TASK = "task", _("Task")
        WORK = "work", _("Picture or video")
        DOING = "doing", _("Doing")
        NOTE = "note", _("Reading note")
        NICKNAME = "nickname", _("Nickname")
        SLANG = "slang", _("Slang")
        STYLE = "style", _("How a group talks")
        PASSAGE = "passage", _("Passage of a document")
        STICKER = "sticker", _("A group's sticker")

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="memories")
    kind = models.CharField(max_length=16, choices=Kind)
    text = models.TextField(help_text="The memory as she is shown it.")
    is_authored = models.BooleanField(default=False, help_text="It comes from her files.")
    channel = models.ForeignKey(Channel, models.CASCADE, null=True, blank=True, related_name="memories")
    # Every channel that it draws on, its own included. It may be shown only where all of them may.
    origins = ArrayField(models.BigIntegerField(), default=list, blank=True)
    sources = models.ManyToManyField(Message, blank=True, related_name="memories")
    person = models.ForeignKey(Person, models.CASCADE, null=True, blank=True, related_name="memories")
    happened_at = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name_plural = "memories"
        indexes = [
            models.Index(fields=["persona", "kind"], name="memories_by_kind"),
            models.Index(fields=["persona", "is_authored", "-happened_at", "-id"], name="memories_in_time"),
        ]

    def __str__(self) -> str:
        return self.text[:80]

    def wording(self) -> str:
        return self.text


class ChannelSummary(Memory):
    """A channel's rolling summary. It draws on every message up to `upto`; `sources` holds the latest of them."""

    KIND = Memory.Kind.SUMMARY
    upto = models.PositiveBigIntegerField()

    class Meta:
        verbose_name_plural = "channel summaries"


class Episode(Memory):
    KIND = Memory.Kind.EPISODE
    key = models.TextField(blank=True)
    date = models.TextField(blank=True, help_text="As written: 2010-08-XX and prose are both dates.")
    summary = models.TextField()
    details = models.TextField(blank=True)
    emotions = ArrayField(models.TextField(), default=list, blank=True)

    def wording(self) -> str:
        felt = f"({', '.join(self.emotions)})" if self.emotions else ""
        return " ".join(f"{self.summary} {self.details} {felt}".split())


class Fact(Memory):
    """An edge of a small graph: `subject` and `value` are its nodes."""

    KIND = Memory.Kind.FACT

    class Aspect(models.TextChoices):
        """Where it stands in its person's profile, in the order in which they are shown."""

        NAME = "name", _("What to call them")
        VITAL = "vital", _("Never to be forgotten")
        LATELY = "lately", _("What they are going through")
        LIKES = "likes", _("What they like")

    subject = models.TextField()
    relation = models.TextField()
    value = models.TextField()
    true_from = models.DateField(null=True, blank=True)
    true_until = models.DateField(null=True, blank=True)
    aspect = models.CharField(max_length=8, choices=Aspect, blank=True, default="", db_default="")
    occasions = ArrayField(models.TextField(), default=list, db_default=[], blank=True)  # searched, and not shown
    told_by = models.TextField(blank=True, default="", db_default="", help_text="Who said it, if not its subject.")
    # `true_until` then follows the newer fact, and goes with it if that is forgotten.
    superseded_by = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="supersedes")

    def wording(self) -> str:
        return f"{self.subject} | {self.relation} | {self.value}"

    @property
    def until(self) -> str:
        end = self.true_until or (self.superseded_by and (self.superseded_by.true_from or "it was superseded"))
        return str(end or "")


class Relationship(Memory):
    """How she stood with someone at one time. A person's rows are their history, and the latest is how it is now."""

    KIND = Memory.Kind.RELATIONSHIP
    key = models.TextField(blank=True, help_text=f"`{NEWCOMER}` is where she starts with each new person.")
    name = models.TextField()
    first_met = models.TextField(blank=True)
    feeling = models.TextField(blank=True)
    closeness = models.PositiveSmallIntegerField(default=0)
    notes = ArrayField(models.TextField(), default=list, blank=True)
    history = models.JSONField(default=list, blank=True)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(closeness__lte=10), name="closeness_0_to_10")]

    def wording(self) -> str:
        events = [entry.get("event") if isinstance(entry, dict) else entry for entry in self.history]
        return f"{self.name}: " + "; ".join(map(str, filter(None, [self.feeling, *self.notes, *events])))


class Tie(Memory):
    """What two people are to each other."""

    KIND = Memory.Kind.TIE
    other = models.ForeignKey(Person, models.CASCADE, related_name="ties_to")
    names = ArrayField(models.TextField(), size=2)  # as they were called where she learned it
    description = models.TextField()

    def wording(self) -> str:
        return f"{self.names[0]} & {self.names[1]}: {self.description}"


class DeepMemory(Memory):
    KIND = Memory.Kind.DEEP
    happened = models.TextField()
    felt = models.TextField()
    understanding = models.TextField()

    class Meta:
        verbose_name_plural = "deep memories"

    def wording(self) -> str:
        return f"{self.happened} / then: {self.felt} / now: {self.understanding}"


class Habit(Memory):
    """How to behave with its person or, with none, in its channel."""

    KIND = Memory.Kind.HABIT


class WrittenFile(Memory):
    """A file that she wrote in her workspace. Its text is its path."""

    KIND = Memory.Kind.FILE
    terms = ArrayField(models.TextField(), default=list)  # of its content, for forgetting
