import re
from html import escape

from athena.core.phrases import phrase
from channels_app.platforms.description import MEDIA_HOSTS, Ability, IdForm, Platform, Setting, utf16_length
from channels_app.platforms.interface import without_mass_mentions

ON_QQ = {"onebot", "milky", "llonebot", "chronocat"}  # what servers call it, where faces and reactions are QQ's
_LINK = re.compile(r"https?://[^\s<>]*[^\s<>.,:;!?]", re.I)


def without_embeds(text: str) -> str:
    """Discord fetches no link that stands in angle brackets. Koishi turns Telegram's previews off by itself."""
    return _LINK.sub(r"<\g<0>>", text)


def as_content(text: str, platform: str) -> str:
    text = without_mass_mentions(text)
    return escape(without_embeds(text) if platform == "discord" else text, quote=False).replace('"', "&quot;")


PLATFORM = Platform(
    name="satori",
    title=phrase("Satori (Koishi)"),
    adapter="channels_app.platforms.satori.adapter.Satori",
    steps=(phrase("In Koishi, set up the platforms that you want, and enable the plugin server-satori with a token."),),
    settings=(
        Setting(
            "api_url", phrase("API address"), "http://127.0.0.1:5140/satori", hint=phrase("Without /v1."), is_url=True
        ),
        Setting("token", phrase("Access token"), is_secret=True),
        MEDIA_HOSTS,
    ),
    lacks={Ability.STICKER: phrase("The platform has no way for her to send a sticker of her own.")},
    offers=frozenset({Ability.MENTION, Ability.REACT, Ability.WITHDRAW}),
    ids={
        "group": IdForm(r"[^/\s]+/[^/\s]+/[^/\s]*/[^/\s]+", "PLATFORM/ACCOUNT/GUILD/CHANNEL"),
        "private": IdForm(r"[^/\s]+/[^/\s]+", "PLATFORM/ID"),
    },
    longest=2000,  # the least of the platforms behind it
    measure=lambda text: utf16_length(without_embeds(text)),
)
