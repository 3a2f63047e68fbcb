"""The language of all that a model reads. The source is English; another language is one catalogue in locale/."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from athena.core.phrases import phrase

ENGLISH = "en"
CATALOGUES = Path(__file__).parents[2] / "personas" / "locale"
PHRASE = re.compile(r"\[\[(.+?)\]\](?!\])", re.S)  # as a template marks it

_current = ContextVar("language", default=ENGLISH)


@cache
def known() -> list[str]:
    return [ENGLISH, *sorted(file.stem for file in CATALOGUES.glob("*.po"))]


def current() -> str:
    return _current.get()


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """Outside this, as in the API and the console, sentences stay English."""
    token = _current.set(language)
    try:
        yield
    finally:
        _current.reset(token)


def tr(english: str, *values: object) -> str:
    """In the current language, with `values` in place of each `{}`. What the catalogue lacks stays as it is."""
    text = catalogue(current()).get(english, english)
    return text.format(*values) if values else text


def tr_phrase(english: str, *values: object) -> str:
    """For a sentence that she or the operator may be shown, and so is in both catalogues."""
    return phrase(english, *values) if current() == ENGLISH else tr(english, *values)


def localised(template: str) -> str:
    """With each [[marked phrase]] translated. A phrase may hold Jinja, which its translation keeps."""
    return PHRASE.sub(lambda marked: tr(marked[1]), template)


def weekday(day: date) -> str:
    return weekday_names(current(), "abbreviated")[day.weekday()]


def dated(moment: date, clock: str = "") -> str:
    """As "Thu 2026-03-05". `clock` is a strftime pattern for what follows."""
    return f"{weekday(moment)} {moment:%Y-%m-%d {clock}}".strip()


def duration(length: timedelta) -> str:
    """As "3 minutes"."""
    from babel.dates import format_timedelta

    return format_timedelta(length, locale=current())


@cache
def weekday_names(language: str, width: str) -> list[str]:
    """From Monday."""
    from babel.dates import get_day_names

    names = get_day_names(width, locale=language)  # type: ignore[arg-type]
    return [names[number] for number in range(7)]


@cache
def catalogue(language: str) -> Mapping[str, str]:
    if language not in known()[1:]:
        return {}
    from babel.messages.pofile import read_po

    with (CATALOGUES / f"{language}.po").open("rb") as file:
        return {str(each.id): str(each.string) for each in read_po(file) if each.id and each.string}
