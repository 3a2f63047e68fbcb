"""Making text fit a budget of tokens."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cache

from personas.text import estimate_tokens


def count_that_fit(render: Callable[[int], str], count: int, tokens: int) -> int:
    """How many of `count` items can be rendered within the budget."""
    if not count or estimate_tokens(render(count)) <= tokens:
        return count
    return bisect_right(range(1, count), tokens, key=lambda size: estimate_tokens(render(size)))


def most_that_fit(render: Callable[[int], str], count: int, tokens: int) -> str:
    """Render as many as fit; nothing if none does."""
    render = cache(render)
    kept = count_that_fit(render, count, tokens)
    return render(kept) if kept else ""


def first_lines(text: str, tokens: int) -> str:
    lines = text.splitlines()
    kept = most_that_fit(lambda count: "\n".join(lines[:count]), len(lines), tokens).rstrip()
    return kept if any(line.strip("# ") and not line.startswith("#") for line in kept.splitlines()) else ""
