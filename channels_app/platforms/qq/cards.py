"""Shares and mini-apps. They have no schema: each app fills in a few customary fields."""

import json
import re
from html import unescape
from typing import Any

from channels_app.platforms.interface import Media
from channels_app.platforms.notes import titled
from channels_app.platforms.qq.parts import Forward

LONGEST = 20_000
_ADDRESSES = ("qqdocurl", "jumpUrl", "jump_url", "url")  # a mini-app's `url` opens only inside QQ
_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]]*)\]\((?!https?:)[^()]*\)|!\[[^\[\]]*\]\([^()]*\)")


def from_json(payload: Any) -> Media | Forward:
    try:
        card = json.loads(payload) if isinstance(payload, str) else payload
        return _read(card, next((each for each in (card.get("meta") or {}).values() if isinstance(each, dict)), {}))
    except (ValueError, AttributeError, LookupError, TypeError, RecursionError):
        return titled("card")


def _read(card: dict[str, Any], detail: dict[str, Any]) -> Media | Forward:
    app = str(card.get("app"))
    if app == "com.tencent.multimsg":
        return Forward(detail.get("resid", ""), preview=[each["text"] for each in detail.get("news", [])])
    if app == "com.tencent.map":
        return titled("location", detail.get("name") or card.get("prompt"), detail.get("address"))
    if app.startswith(("com.tencent.contact", "com.tencent.troopsharecard")):
        return titled("contact", detail.get("nickname") or card.get("prompt"), detail.get("contact"))
    address = str(next(filter(None, map(detail.get, _ADDRESSES)), ""))
    # A group announcement's own fields are in base64.
    titles = [] if detail.get("encode") else [detail.get("title"), detail.get("desc")]
    return titled("card", *titles if any(titles) else [card.get("prompt") or card.get("desc")], address=_web(address))


def from_xml(payload: str) -> Media:
    """Not parsed, since many are not well formed."""

    def first(pattern: str) -> str:
        found = re.search(pattern, payload[:LONGEST])
        return unescape(found[1]) if found else ""

    title, summary = (first(rf"<{tag}\b[^<>]*>(?:<!\[CDATA\[)?([^<]*?)(?:\]\]>)?<") for tag in ("title", "summary"))
    return titled("card", title or first(r'\bbrief="([^"]*)"'), summary, address=_web(first(r'\burl="([^"]*)"')))


def from_markdown(content: str) -> Media:
    """Without its pictures, and the addresses of its buttons, which are commands to QQ."""
    return Media("card", _MARKDOWN_LINK.sub(lambda found: found[1] or "", content[:LONGEST]).strip() or "untitled")


def _web(address: str) -> str:
    if address.startswith(("https://b23.tv/", "http://b23.tv/")):
        return address.partition("?")[0]  # the rest only tracks who shared it
    return address if address.startswith("http") or "://" not in address else ""
