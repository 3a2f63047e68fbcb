"""Scheduled backups."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.utils import timezone

from athena.core.database import lock_until_commit
from athena.upkeep import chores
from athena.upkeep.backups import backup_folder, sequences
from athena.upkeep.models import Chore
from personas.config import options_for, own_values
from personas.errors import Conflict

AFTER_A_FAILURE = timedelta(hours=1)
FIRST_AFTER = timedelta(hours=1)  # a new installation is busy being set up, and has nothing to lose yet
FAILURE_SHOWN_FOR = timedelta(days=1)


def next_due() -> datetime | None:
    if not (period := timedelta(hours=options_for(None).backup_hours)):
        return None
    if last := Chore.objects.filter(kind=Chore.Kind.BACKUP, is_scheduled=True).first():
        return last.created_at + (AFTER_A_FAILURE if last.state == Chore.State.FAILED else period)
    # A restore leaves no receipts. If each brought a backup forward, a few tries would push out all the good ones.
    newest = next((each for each in backup_folder.listed() if each.occasion == backup_folder.SCHEDULED), None)
    if newest:
        return datetime.fromtimestamp(newest.modified, UTC) + period
    now = timezone.now()
    return now if "backup_hours" in own_values(None) else max(now, (sequences.founded_at() or now) + FIRST_AFTER)


@transaction.atomic
def start_if_due() -> None:
    lock_until_commit("scheduled backup")
    if (due := next_due()) and due <= timezone.now():
        with suppress(Conflict):  # it waits for one that an operator asked for
            chores.start(Chore(kind=Chore.Kind.BACKUP, is_scheduled=True))


def failure() -> Chore | None:
    """The last backup to end, if it failed."""
    ended = Chore.objects.filter(kind=Chore.Kind.BACKUP, touched_at__gt=timezone.now() - FAILURE_SHOWN_FOR)
    last = ended.exclude(state__in=Chore.OPEN).first()
    return last if last and last.state == Chore.State.FAILED else None
