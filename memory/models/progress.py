from django.db import models

from athena.core.fields import PhraseField
from athena.core.leases import Leased
from channels_app.models import Channel


class Cursor(Leased):
    """How far a channel's talk has been summarised and consolidated, by message position."""

    channel = models.OneToOneField(Channel, models.CASCADE, primary_key=True, related_name="cursor")
    summarised = models.PositiveBigIntegerField(default=0)
    consolidated = models.PositiveBigIntegerField(default=0)
    history_consolidated = models.PositiveBigIntegerField(default=0)  # imported messages have no position: by id
    diarised = models.PositiveBigIntegerField(default=0)
    wanted = models.PositiveBigIntegerField(default=0)  # she asked to consolidate this far
    diary_wanted = models.PositiveBigIntegerField(default=0)  # her evening came, or she went to sleep, at this message
    # Model calls spent here, less those granted when it went quiet. Messages earn them back.
    calls = models.IntegerField(default=0)
    granted_at_position = models.PositiveBigIntegerField(default=0)
    summary_after = models.DateTimeField(null=True)
    consolidation_after = models.DateTimeField(null=True)
    diary_after = models.DateTimeField(null=True)
    failures = models.PositiveIntegerField(default=0)
    note = PhraseField(blank=True)

    def __str__(self) -> str:
        return f"Cursor of {self.channel_id}"
