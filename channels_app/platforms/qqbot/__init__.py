import re
from collections.abc import Mapping
from typing import Any

from athena.core.phrases import phrase
from channels_app.platforms.description import Ability, IdForm, Platform, Rate, Setting, Window, utf16_length
from channels_app.platforms.interface import without_mass_mentions

_LINK = re.compile(r"(?:\b\w+://|(?<![\w.-])(?=(?:[\w-]+\.)+[a-z]{2,}\b))[!-~]*[\w/=]", re.I | re.ASCII)


def escaped(text: str) -> str:
    """Groups and private chats show entities as they are written, so a tag is broken instead."""
    return re.sub("<(?=[A-Za-z/])", "<\u200b", without_mass_mentions(text))


def without_links(text: str) -> str:
    """QQ finds a bare domain too."""
    return _LINK.sub("[链接已省略]", text)


def _window(settings: Mapping[str, Any], kind: str) -> Window:
    return Window(settings[f"{kind}_minutes"], settings[f"{kind}_replies"], may_push=settings["may_push"])


PLATFORM = Platform(
    name="qqbot",
    title=phrase("QQ (official bot)"),
    adapter="channels_app.platforms.qqbot.adapter.QQBot",
    steps=(
        phrase("Make a bot at q.qq.com, and paste its AppID and AppSecret here."),
        phrase("Add this server's address to the bot's IP allow-list, and leave its events on WebSocket."),
    ),
    # Tencent changes these hosts and quotas from time to time.
    settings=(
        Setting("app_id", "AppID", is_required=True),
        Setting("secret", "AppSecret", is_required=True, is_secret=True),
        Setting("may_push", phrase("The bot has a quota for messages that answer nothing"), default=False),
        Setting("group_minutes", phrase("Minutes to reply in a group"), 5),
        Setting("group_replies", phrase("Replies to one message in a group"), 5),
        Setting("private_minutes", phrase("Minutes to reply in private"), 60),
        Setting("private_replies", phrase("Replies to one message in private"), 4),
        Setting("api_url", phrase("API address"), "https://api.bot.qq.com", is_url=True),
        Setting("token_url", phrase("Token address"), "https://api.bot.qq.com/app/getAppAccessToken", is_url=True),
    ),
    lacks={
        Ability.STICKER: phrase("The platform has no way for her to send a sticker of her own."),
    },
    offers=frozenset({Ability.WITHDRAW}),
    ids={
        "group": IdForm(r"(?:group:)?([0-9A-F]{32})", "group:OPENID", r"group:\1"),
        "private": IdForm(r"(?:private:)?([0-9A-F]{32})", "OPENID", r"\1"),
    },
    longest=2000,
    measure=lambda text: utf16_length(escaped(text)),
    rates={"all": (Rate(20, 1),)},
    window=_window,
    deduplicates=lambda settings: not settings["may_push"],  # by msg_id and msg_seq, which a push has not
)
