"""The holidays that she knows of: China's, and those of the country that her time zone is in."""

from datetime import date, datetime, timedelta

DAYS_AHEAD = 7


def holidays_ahead(now: datetime, language: str) -> list[tuple[date, str]]:
    """From today, each by its first day."""
    import holidays  # slow to load, and needed once a day
    from babel.core import get_global

    days, found = [now.date() + timedelta(days=ahead) for ahead in range(DAYS_AHEAD + 1)], dict[str, date]()
    home = get_global("zone_territories").get(get_global("zone_aliases").get(str(now.tzinfo), str(now.tzinfo)))
    for country in dict.fromkeys(filter(None, [home, "CN"])):
        if country in holidays.list_supported_countries():
            calendar = holidays.country_holidays(country, language="zh_CN" if language == "zh" else "en_US")
            for day in days:
                for name in calendar.get_list(day):
                    found.setdefault(f"{name} ({country})", day)
    return sorted((day, name) for name, day in found.items())
