"""Keeping forgetting and the work that reads or writes memories from passing each other. Take these locks first."""

from athena.core.database import lock_until_commit


def hold_off_forgetting(persona_id: int) -> None:
    lock_until_commit(f"forgetting {persona_id}", shared=True)


def wait_for_other_work(persona_id: int) -> None:
    lock_until_commit(f"forgetting {persona_id}")
