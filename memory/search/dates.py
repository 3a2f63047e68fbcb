"""The days that a text speaks of, in English or Chinese: "7 May 2023", "last week", "去年三月", "前天"."""

import calendar
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from memory.search.terms import folded


class Span(NamedTuple):
    first: date
    last: date
    any_year: bool = False  # no year was given; this is the latest such span, and earlier years' may be meant

    def in_years(self, years: range) -> list["Span"]:
        """Itself or, if it names no year, the same days in each of these years."""
        if not self.any_year:
            return [self]
        length = self.last - self.first
        firsts = [date(year, self.first.month, 1) + timedelta(self.first.day - 1) for year in years]
        return [Span(first, first + length) for first in firsts]


_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(january|february|march|april|may|june|july|august|september|october|november|december"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
)
_DAY = r"(\d{1,2})(?:st|nd|rd|th)?"
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12, "春": 3, "夏": 6, "秋": 9, "冬": 12}
_NUMBER = r"(\d{1,3}|[一二两三四五六七八九十几]{1,3})"
_COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8}
_COUNTS |= {"nine": 9, "ten": 10, "couple": 2, "few": 3, "several": 4, "几": 3, "两": 2}
_DIGITS = "一二三四五六七八九"
_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "年": "year"}
_STEPS = {"last": -1, "past": -1, "this": 0, "next": 1, "上上": -2, "上": -1, "这": 0, "本": 0, "下": 1}
_NAMED_DAYS = {"day before yesterday": -2, "yesterday": -1, "last night": -1, "today": 0, "tonight": 0}
_NAMED_DAYS |= {
    "this morning": 0,
    "tomorrow": 1,
    "大前天": -3,
    "前天": -2,
    "昨天": -1,
    "昨晚": -1,
    "今天": 0,
    "今晚": 0,
}
_NAMED_DAYS |= {"明天": 1, "后天": 2}
_NAMED_YEARS = {"前年": -2, "去年": -1, "今年": 0, "明年": 1}

Reader = Callable[..., Span | None]
_readers: list[tuple[re.Pattern[str], Reader]] = []


def spans_in(text: str, today: date) -> list[Span]:
    # The bounds leave room for date arithmetic in any zone.
    return [span for span in _spans(folded(text[:4000]), today) if span.first.year > 1000 and span.last.year < 9000]


def _spans(text: str, today: date) -> Iterator[Span]:
    """The most exact forms come first, and use up the words that they read."""
    for pattern, reader in _readers:
        for match in pattern.finditer(text):
            with suppress(ValueError, OverflowError):  # the 31st of June
                if span := reader(today, *match.groups()):
                    text = text[: match.start()] + " " * len(match[0]) + text[match.end() :]
                    yield span


def _reads(pattern: str) -> Callable[[Reader], Reader]:
    def register(reader: Reader) -> Reader:
        _readers.append((re.compile(pattern, re.ASCII), reader))
        return reader

    return register


def _number(word: str) -> int:
    if word.isdigit() or word in _COUNTS:
        return _COUNTS.get(word) or int(word)
    tens, ten, ones = word.rpartition("十")
    return (10 * (_DIGITS.index(tens) + 1) if ten else 0) + (_DIGITS.index(ones) + 1 if ones else 0)


def _months(year: int, month: int, count: int = 1) -> Span:
    (first_year, first), (last_year, last) = (divmod(year * 12 + month - 1 + step, 12) for step in (0, count - 1))
    return Span(date(first_year, first + 1, 1), date(last_year, last + 1, calendar.monthrange(last_year, last + 1)[1]))


def _calendar(today: date, year: int | None, month: int, day: int | None) -> Span:
    if year is None:
        latest = today.year - ((month, day or 1) > (today.month, today.day))
        return _calendar(today, latest, month, day)._replace(any_year=True)
    first = date(year, month, day or 1)
    return Span(first, first) if day else _months(year, month)


def _days(middle: date, slack: int = 0) -> Span:
    return Span(middle - timedelta(slack), middle + timedelta(slack))


def _period(today: date, unit: str, steps: int) -> Span:
    monday = today - timedelta(today.weekday() - 7 * steps)
    if unit in ("week", "weekend"):
        return Span(monday + timedelta(5 * (unit == "weekend")), monday + timedelta(6))
    return _months(today.year, today.month + steps) if unit == "month" else _months(today.year + steps, 1, 12)


@_reads(r"\b(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})\b")
def _year_first(today: date, year: str, month: str, day: str) -> Span:
    return _calendar(today, int(year), int(month), int(day))


@_reads(r"\b(\d{1,2})([./])(\d{1,2})\2(\d{4})\b")
def _year_last(today: date, first: str, mark: str, second: str, year: str) -> Span:
    """With dots the day comes first. With slashes the month does, unless it cannot be one."""
    day, month = (first, second) if mark == "." or int(first) > 12 else (second, first)
    return _calendar(today, int(year), int(month), int(day))


@_reads(rf"(?:(\d{{4}}) ?年|(前年|去年|今年|明年))? ?的?{_NUMBER} ?月份?(?: ?{_NUMBER} ?[日号])?")
def _chinese_date(today: date, year: str | None, named: str | None, month: str, day: str | None) -> Span | None:
    known = int(year) if year else today.year + _NAMED_YEARS[named] if named else None
    return (
        None
        if month == "几"
        else _calendar(today, known, _number(month), _number(day) if day and day != "几" else None)
    )


@_reads(
    rf"\b(in |of |last |early |late |during )?(?:{_DAY} ?(?:of )?)?{_MONTH}\b\.?"
    rf"(?: {_DAY}\b)?(?:,? ?(?:of )?(\d{{4}})\b)?"
)
def _english_date(
    today: date, lead: str | None, before: str | None, month: str, after: str | None, year: str | None
) -> Span | None:
    day = before or after
    if (len(month) == 3 or month == "march") and not (lead or day or year):
        return None  # "may" and "march" are verbs, and "Jan" is a name
    return _calendar(today, int(year) if year else None, _MONTHS.index(month[:3]) + 1, int(day) if day else None)


@_reads(r"\b(spring|summer|autumn|fall|winter)(?: of)? (\d{4})\b")
def _season_of_year(today: date, season: str, year: str) -> Span:
    return _months(int(year), _SEASONS[season], 3)


@_reads(r"\blast (spring|summer|autumn|fall|winter)\b")
def _last_season(today: date, season: str) -> Span:
    return next(span for back in range(3) if (span := _months(today.year - back, _SEASONS[season], 3)).last < today)


@_reads(r"(前年|去年|今年)的?([春夏秋冬])天")
def _chinese_season(today: date, year: str, season: str) -> Span:
    return _months(today.year + _NAMED_YEARS[year], _SEASONS[season], 3)


@_reads(rf"\b(\d{{1,3}}|{'|'.join(filter(str.isascii, _COUNTS))})(?: of)? (day|week|month|year)s? (?:ago|back)\b")
@_reads(rf"{_NUMBER} ?个?(天|周|星期|礼拜|月|年)[以之]?前")
def _ago(today: date, count: str, unit: str) -> Span:
    unit, is_vague = _UNITS.get(unit, unit), count in ("couple", "few", "several", "几")
    length = {"day": 1, "week": 7, "month": 30, "year": 365}[unit]
    return _days(today - timedelta(length * _number(count)), length * 3 // 2 if is_vague else length // 2)


@_reads(r"\b(last|past|this|next|on) (mon|tue|wed|thu|fri|sat|sun)(?:s|r|rs|day|sday|nesday|rsday|urday)?\b")
def _english_weekday(today: date, step: str, day: str) -> Span:
    back = (today.weekday() - _WEEKDAYS.index(day)) % 7
    if step == "this":
        return _days(today + timedelta(_WEEKDAYS.index(day) - today.weekday()))
    return _days(today + timedelta(7 - back if step == "next" else -(back or 7)))


@_reads(r"(上上|上|这|本|下)?个?(?:周|星期|礼拜)([一二三四五六日天])")
def _chinese_weekday(today: date, step: str | None, day: str) -> Span:
    offset = min("一二三四五六日天".index(day), 6)
    return _days(
        _period(today, "week", _STEPS[step] if step else -(offset > today.weekday())).first + timedelta(offset)
    )


@_reads(r"\b(last|past|this|next) (weekend|week|month|year)\b(?! of)")
@_reads(r"(上上|上|这|本|下)个?(周末|周|星期|礼拜|月)")
def _relative_period(today: date, step: str, unit: str) -> Span:
    return _period(today, "weekend" if unit == "周末" else _UNITS.get(unit, unit), _STEPS[step])


@_reads(f"({'|'.join(_NAMED_DAYS)})")
def _named_day(today: date, name: str) -> Span:
    return _days(today + timedelta(_NAMED_DAYS[name]))


@_reads(r"(the other day|前几天|前两天)")
def _lately(today: date, _: str) -> Span:
    return _days(today - timedelta(4), 3)


@_reads(r"(前年|去年|今年|明年)|\b(?:in|of|during|since) ((?:19|20)\d\d)\b|\b((?:19|20)\d\d) ?年")
def _year(today: date, named: str | None, english: str | None, chinese: str | None) -> Span:
    return _months(today.year + _NAMED_YEARS[named] if named else int(english or chinese or 0), 1, 12)
