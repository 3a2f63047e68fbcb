from django.contrib.postgres.fields import ArrayField
from django.db import models

from athena.core.fields import PhraseField
from athena.core.leases import Leased
from channels_app.keys import MAX_ID
from channels_app.models.chats import Channel
from personas.models import Persona


class Connection(Leased):
    """Her account on one platform, through one adapter."""

    class State(models.TextChoices):
        OFF = "off"
        CONNECTING = "connecting"
        WAITING = "waiting"  # for a bridge to dial in, or for a person to scan a code
        ONLINE = "online"
        FAILED = "failed"

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="connections")
    adapter = models.CharField(max_length=64)
    platform = models.CharField(max_length=80, help_text="What the keys of its channels and people start with.")
    settings = models.JSONField(default=dict)
    encrypted_secrets = models.TextField(blank=True)
    is_enabled = models.BooleanField(default=True)
    is_open = models.BooleanField(default=False, help_text="She hears every chat, with no approval.")
    withheld = ArrayField(models.CharField(max_length=16), default=list, help_text="Abilities that are not permitted.")
    revision = models.PositiveIntegerField(default=0)  # raised by a change that its holder must start again for

    # Written by its holder.
    reported = models.CharField(max_length=12, choices=State, default=State.CONNECTING)
    detail = PhraseField(blank=True)
    account = models.TextField(blank=True)
    lacking = models.JSONField(default=dict)  # why an ability is not there just now
    encrypted_cursor = models.TextField(blank=True)  # some platforms' cursors are session tokens
    code_to_scan = models.TextField(blank=True)
    answer_is_wanted = models.BooleanField(default=False)
    answer = models.CharField(max_length=32, blank=True)  # the operator's, when a sign-in asks for a code

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["persona", "platform"], name="one_connection_per_platform")]

    def __str__(self) -> str:
        return self.platform


class Admission(models.Model):
    """Whether she hears one group, or one person."""

    class State(models.TextChoices):
        WAITING = "waiting"
        APPROVED = "approved"
        BLOCKED = "blocked"

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="admissions", db_index=False)
    kind = models.CharField(max_length=8, choices=Channel.Kind)
    subject = models.CharField(max_length=MAX_ID, help_text="A group's chat id, or a person's id.")
    name = models.TextField(blank=True)
    state = models.CharField(max_length=8, choices=State, default=State.WAITING)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["connection", "kind", "subject"], name="one_admission")]

    def __str__(self) -> str:
        return self.name or self.subject


class ReplyWindow(models.Model):
    """What the platform wants back with a reply to a channel's latest message, and how many replies that has had."""

    channel = models.OneToOneField(Channel, models.CASCADE, primary_key=True, related_name="reply_window")
    encrypted_context = models.TextField()
    opened_at = models.DateTimeField()
    used = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Reply window of {self.channel_id}"


class Account(models.Model):
    """An account that is hers somewhere. She can know of it, and can do nothing with it."""

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="accounts")
    site = models.CharField(max_length=100)
    handle = models.CharField(max_length=200)
    url = models.URLField(max_length=500, blank=True)
    note = models.CharField(max_length=500, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.site}: {self.handle}"
