import html
import re

from athena.core.phrases import phrase
from athena.core.text import clip
from athena.tools.models import Service
from athena.tools.services.service_client import ServiceFailed, request

MOST_RESULTS = 8


def search(service: Service, query: str) -> list[dict[str, str]]:
    if service.provider == "brave":
        answer = request(service, "GET", "/web/search", params={"q": query, "count": MOST_RESULTS}, seconds=20)
        found = answer.at("web", "results") if "web" in answer.at() else []
    else:
        try:
            found = request(service, "GET", "/search", params={"q": query, "format": "json"}, seconds=20).at("results")
        except ServiceFailed as error:
            if "answered 403" not in str(error):
                raise
            raise ServiceFailed(phrase("{} Add json to search.formats in SearXNG's settings.yml.", error)) from None
    return [
        {
            "title": _plain(each.get("title"), 60),
            "url": str(each.get("url"))[:1000],
            "snippet": _plain(each.get("content") or each.get("description"), 150),
        }
        for each in (found if isinstance(found, list) else [])[:MOST_RESULTS]
        if isinstance(each, dict)
    ]


def _plain(markup: object, tokens: int) -> str:
    return clip(html.unescape(re.sub(r"</?(strong|b|em)>", "", str(markup or "")[:5000])), tokens)
