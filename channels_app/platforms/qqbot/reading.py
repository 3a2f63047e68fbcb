"""A message to QQ's official bot, as a member reads it."""

import base64
import json
import re
from contextlib import suppress
from datetime import datetime
from html import unescape
from typing import Any

from channels_app.platforms import notes
from channels_app.platforms.bridge import chat_id
from channels_app.platforms.interface import Link, Media, Said
from channels_app.platforms.qq import faces
from channels_app.platforms.qq.parts import EVERYONE

_FACE = re.compile(r'<faceType=(?P<type>\d+),faceId="(?P<id>[^"]*)"(?:,ext="(?P<more>[^"]*)")?/?>')
_EVERYONE = re.compile(r"<@all>|<qqbot-at-everyone ?/>")
_KINDS = {"image": "image", "voice": "voice", "audio": "voice", "video": "video"}
Json = dict[str, Any]


def time_of(data: Json) -> float:
    stamp = data["timestamp"]
    return float(stamp) if str(stamp).isdecimal() else datetime.fromisoformat(stamp).timestamp()


def said_in(link: Link, kind: str, data: Json) -> Said:
    author, is_private = data["author"], kind.startswith("C2C")
    sender = author["user_openid" if is_private else "member_openid"]
    text, media = data.get("content") or "", _media(link, data)
    mentions = [each for each in data.get("mentions") or [] if each.get("scope") == "single"]
    names = {each["id"]: notes.plain_name(each["username"]) for each in mentions}
    for each in mentions:
        tag = link.mention(each["is_you"], names[each["id"]])
        text = text.replace(f"<@{each['id']}> ", tag).replace(f"<@{each['id']}>", tag)
    is_for_her = kind == "GROUP_AT_MESSAGE_CREATE" or any(each["is_you"] for each in mentions)
    if not (text.strip() or media):  # QQ takes her own mention out of the text
        text = link.mention(True, "") if is_for_her else notes.UNREADABLE
    scene = dict(each.partition("=")[::2] for each in (data.get("message_scene") or {}).get("ext", []))
    quoted: Json = next(iter(data.get("msg_elements") or []), {}) if "ref_msg_idx" in scene else {}
    return Said(
        chat=chat_id(is_private=is_private, own_id=sender if is_private else data["group_openid"]),
        is_private=is_private,
        id=data["id"],
        sender_id=sender,
        sender_name=author.get("username") or "",
        sender_is_bot=bool(author.get("bot")),
        sender_rank=author.get("member_role"),
        text="" if data.get("ark_data") else _plain(text),  # a card's text only repeats it
        time=time_of(data),
        mentions_her=is_for_her,
        mentions={each.get("member_openid", each["id"]): names[each["id"]] for each in mentions if not each["is_you"]},
        quoted_text=notes.in_words(_plain(quoted.get("content", "")), _media(link, quoted)) if quoted else "",
        media=media,
        context={"id": data["id"], "index": scene.get("msg_idx")},
    )


def _plain(content: str) -> str:
    return unescape(_FACE.sub(_face, _EVERYONE.sub(EVERYONE, content)))


def _face(tag: re.Match[str]) -> str:
    """Its name is in `ext`. Above type 3 it is a sticker, whose id is not a face's."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        if name := json.loads(base64.b64decode(tag["more"]))["text"].strip("/[] "):
            return f"[{name}]"
    return faces.written(tag["id"]) if int(tag["type"]) <= 3 else "[表情]"


def _media(link: Link, data: Json) -> list[Media]:
    media = []
    for each in data.get("attachments") or []:
        kind = _KINDS.get(each.get("content_type", "").partition("/")[0], "file")
        url = each.get("voice_wav_url") or each.get("url") or ""
        fetch = link.fetcher(url if "://" in url else f"https://{url.lstrip('/')}")
        name = each.get("filename") or "" if kind == "file" else ""
        media.append(Media(kind, name, fetch, each.get("asr_refer_text") or ""))
    if card := data.get("ark_data"):
        fields = card["fields"] if isinstance(card.get("fields"), dict) else {}
        titles = fields.get("source"), fields.get("title") or card.get("prompt"), fields.get("desc")
        media.append(notes.titled("card", *titles, address=fields.get("jump_url")))
    return media
