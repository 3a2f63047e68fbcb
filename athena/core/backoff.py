"""How long to wait before trying again."""

from datetime import timedelta


def wait_after(failures: int, *, first: float, longest: float, growth: float = 2) -> timedelta:
    """`failures` counts those in a row, from 1. `first` and `longest` are seconds."""
    return timedelta(seconds=min(first * growth ** min(failures - 1, 50), longest))
