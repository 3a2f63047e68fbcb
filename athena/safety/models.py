from django.db import models
from django.db.models import Q

from athena.core.fields import PhraseField
from channels_app.models import Channel, Delivery, Person
from personas.models import Persona


class GoodRules(models.Model):
    """The last safety file that was valid. Stored, so that a worker started after a bad edit still has rules."""

    text = models.TextField()
    loaded_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"safety.yaml as of {self.loaded_at:%Y-%m-%d %H:%M}"


class Confirmation(models.Model):
    """One exact tool call, held until a person says yes."""

    class State(models.TextChoices):
        WAITING = "waiting"
        CONFIRMED = "confirmed"
        USED = "used"
        DECLINED = "declined"
        LAPSED = "lapsed"
        EXPIRED = "expired"

    persona = models.ForeignKey(Persona, models.CASCADE, related_name="+")
    channel = models.ForeignKey(Channel, models.CASCADE, null=True, related_name="+")
    requester = models.ForeignKey(Person, models.CASCADE, null=True, related_name="+")  # None: an operator decides
    tool = models.CharField(max_length=64)
    arguments = models.JSONField()
    line = models.TextField(blank=True, help_text="What a yes will do, as code wrote it. It ends her question.")
    question = models.ForeignKey(Delivery, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=12, choices=State, default=State.WAITING)
    decided_by = PhraseField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["channel", "requester"], condition=Q(state="waiting"), name="one_waiting_call_per_person"
            )
        ]

    def __str__(self) -> str:
        return f"{self.tool} ({self.state})"
