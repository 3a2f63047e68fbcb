"""When a channel is summarised or consolidated: a function of plain values.

Calls are earned: one for every MESSAGES_A_CALL messages, retries and page turns included. So a busy group cannot cost
more than that, whatever the model does. A channel that has gone quiet is granted enough to finish, once.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from personas.options import Options

MESSAGES_A_CALL = 25
GRANT = 3  # a summary, a consolidation, and one more try
SUMMARY_EVERY = 60
SUMMARY_WHEN_QUIET = 10
ON_WRITE_EVERY = 60
NEVER_QUIET_BACKLOG = 300
PAUSE = timedelta(seconds=10)
ASLEEP_PAUSE = timedelta(minutes=5)
SUMMARY, CONSOLIDATION, DIARY = "summary", "consolidation", "diary"


@dataclass(frozen=True)
class Progress:
    is_private: bool
    position: int
    last_message_at: datetime
    is_asleep: bool = False
    heard: int = 10**18  # the latest message from a person. Her own lines alone are worth no call
    wanted: int = 0
    diarised: int = 0
    diary_wanted: int = 0
    diary_after: datetime | None = None
    summarised: int = 0
    consolidated: int = 0
    calls: int = 0
    granted_at_position: int = 0
    summary_after: datetime | None = None
    consolidation_after: datetime | None = None

    @property
    def credit(self) -> int:
        return self.position // MESSAGES_A_CALL - self.calls


def grant(progress: Progress, options: Options, now: datetime) -> int:
    """Calls to add to the channel's credit. Only new messages bring a new grant, so an idle channel costs nothing."""
    silence = now - progress.last_message_at
    is_paused = options.consolidation_mode == "on_write" and progress.is_private and silence >= PAUSE
    if progress.granted_at_position == progress.position or not (is_paused or _is_quiet(progress, options, now)):
        return 0
    return max(GRANT - progress.credit, 0)


def next_pass(progress: Progress, options: Options, now: datetime) -> str | None:
    is_diary_due = progress.diarised < progress.diary_wanted and (progress.diary_after or now) <= now
    # The diary comes of her evening or of a sleep that she chose, so it may borrow against later messages.
    if is_diary_due and progress.credit > -GRANT:
        return DIARY
    if progress.credit + grant(progress, options, now) < 1:
        return None
    is_quiet = _is_quiet(progress, options, now)
    unsummarised, unread = progress.position - progress.summarised, progress.position - progress.consolidated
    if unsummarised >= (SUMMARY_WHEN_QUIET if is_quiet else SUMMARY_EVERY) and (progress.summary_after or now) <= now:
        return SUMMARY
    is_written = unread >= ON_WRITE_EVERY or now - progress.last_message_at >= PAUSE
    is_time = is_quiet or unread >= NEVER_QUIET_BACKLOG or (options.consolidation_mode == "on_write" and is_written)
    is_new = unread > 0 and progress.heard > progress.consolidated
    return CONSOLIDATION if is_new and is_time and (progress.consolidation_after or now) <= now else None


def _is_quiet(progress: Progress, options: Options, now: datetime) -> bool:
    """Or as good as quiet: she has asked for it, or sleeps and the chat has paused."""
    silence = now - progress.last_message_at
    quiet = timedelta(seconds=options.quiet_seconds)
    needed = min(quiet, ASLEEP_PAUSE) if progress.is_asleep else quiet
    return silence >= needed or progress.consolidated < progress.wanted
