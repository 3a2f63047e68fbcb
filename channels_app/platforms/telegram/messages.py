"""A Telegram message, as a member reads it."""

from dataclasses import replace
from functools import partial
from typing import Any

from channels_app.platforms import notes
from channels_app.platforms.interface import Link, Media, Said
from channels_app.platforms.telegram.api import BotApi, Json

_ENVELOPE = {"chat", "from", "sender_chat", "via_bot", "reply_to_message", "reply_markup", "forward_origin"}


def name_of(who: Json) -> str:
    return who.get("title") or " ".join(filter(None, map(who.get, ("first_name", "last_name"))))


def heading(chat: Json, sender: Json, id: object, time: float | None) -> Said:
    return Said(
        chat=str(chat["id"]),
        is_private=chat["type"] == "private",
        id=str(id),
        sender_id=str(sender["id"]),
        sender_name=name_of(sender),
        sender_is_bot=bool(sender.get("is_bot")),
        sender_rank="admin" if sender["id"] == chat["id"] and chat["type"] != "private" else None,
        chat_name=chat.get("title"),
        text="",
        time=time,
    )


class Messages:
    def __init__(self, link: Link, api: BotApi, me: Json) -> None:
        self.link, self.api, self.me = link, api, me
        self.users: dict[tuple[str, str], Json] = {}  # by chat and @username, which a bot cannot look up

    def said(self, message: Json) -> Said:
        # An anonymous administrator or a channel writes as a chat, under one placeholder user.
        sender = message.get("sender_chat") or message["from"]
        said = heading(message["chat"], sender, message["message_id"], message.get("date"))
        if sender.get("username"):
            self.users[said.chat, f"@{sender['username']}".lower()] = sender
        said = self._worded(said, message)
        text, media = said.text, [*self._media(message), *said.media]
        if not (text or media):
            kinds = (key for key, value in message.items() if isinstance(value, dict) and key not in _ENVELOPE)
            text = next((f"[{each.replace('_', ' ')}]" for each in kinds), notes.UNREADABLE)
        if origin := message.get("forward_origin"):  # someone else's words, which address nobody here
            author = origin.get("sender_user") or origin.get("sender_chat") or origin.get("chat") or {}
            line = notes.Line(origin.get("sender_user_name") or name_of(author), text or notes.in_words("", media))
            said, text, media = replace(said, mentions_her=False, mentions={}), "", [notes.forwarded([line]), *media]
        quoted = message.get("reply_to_message") or {}
        quoted = {} if "forum_topic_created" in quoted else quoted  # every message in a topic "answers" its opening
        topic = message.get("message_thread_id") if message.get("is_topic_message") else None
        return replace(
            said,
            text=text,
            media=media,
            quotes=str(quoted["message_id"]) if quoted else None,
            quoted=self._quoted(quoted) if quoted.keys() & {"from", "sender_chat"} else None,
            quoted_text=(message.get("quote") or {}).get("text", ""),
            context={"message_thread_id": topic},
        )

    def _quoted(self, message: Json) -> Said:
        said = self.said(message)
        return replace(said, is_hers=said.sender_id == str(self.me["id"]))

    def _worded(self, said: Said, message: Json) -> Said:
        """With mentions by name, and a card for each link that hides behind words."""
        units = (message.get("text") or message.get("caption") or "").encode("utf-16-le", "surrogatepass")

        def cut(start: int, end: int | None = None) -> str:
            return units[2 * start : None if end is None else 2 * end].decode("utf-16-le", "replace")

        her_tag, her = f"@{self.me['username']}".lower(), str(self.me["id"])
        text, done, mentions, links = "", 0, dict[str, str](), list[Media]()
        for entity in message.get("entities") or message.get("caption_entities") or []:
            start, end = entity["offset"], entity["offset"] + entity["length"]
            words = cut(start, end)
            known = self.me if words.lower() == her_tag else self.users.get((said.chat, words.lower()))
            if entity["type"] == "text_link":
                links.append(notes.titled("card", words, address=entity["url"]))
            elif entity["type"] == "bot_command" and words.lower().endswith(her_tag):
                mentions[her] = ""
                text, done = text + cut(done, start) + words[: -len(her_tag)], end
            elif user := entity.get("user") or (known if entity["type"] == "mention" else None):
                name = mentions[str(user["id"])] = notes.plain_name(name_of(user))
                text, done = text + cut(done, start) + self.link.mention(str(user["id"]) == her, name).rstrip(), end
        if dice := message.get("dice"):
            text = f"[{dice['emoji']}: {dice['value']}]"
        is_for_her = mentions.pop(her, None) is not None
        return replace(said, text=text + cut(done), mentions_her=is_for_her, mentions=mentions, media=links)

    def _media(self, message: Json) -> list[Media]:
        def fetcher(file: Json | None) -> "partial[Any] | None":
            return partial(self.api.fetch, file["file_id"]) if file else None

        match message:
            case {"photo": [*_, largest]}:
                return [Media("image", fetch=fetcher(largest))]
            case {"sticker": sticker}:
                still = sticker.get("thumbnail") if sticker.get("is_animated") or sticker.get("is_video") else sticker
                return [Media("sticker", sticker.get("emoji", ""), fetcher(still))]
            case {"voice": sound} | {"audio": sound}:
                return [Media("voice", sound.get("title") or sound.get("file_name", ""), fetcher(sound))]
            case {"video": clip} | {"video_note": clip} | {"animation": clip}:
                return [Media("video", clip.get("file_name", ""))]
            case {"document": file} if file.get("mime_type", "").startswith("image/"):
                return [Media("image", fetch=fetcher(file))]
            case {"document": file}:
                return [notes.titled("file", file.get("file_name"))]
            case {"location": point}:
                venue, where = message.get("venue") or {}, f"({point['latitude']}, {point['longitude']})"
                return [notes.titled("location", venue.get("title"), venue.get("address"), address=where)]
            case {"poll": poll}:
                return [notes.poll(poll["question"], [each["text"] for each in poll["options"]])]
            case {"contact": contact}:
                return [notes.titled("contact", name_of(contact), contact.get("phone_number"))]
        return []
