import re

from athena.core.phrases import phrase
from channels_app.platforms.description import Ability, IdForm, Platform, Rate, Setting, Window, utf16_length

_MASKED_LINK = re.compile(r"\](?=\()")


def escaped(text: str) -> str:
    """Markdown is left to be rendered, but cannot show a picture or hide an address behind other words."""
    return _MASKED_LINK.sub("]\u200b", text)


PLATFORM = Platform(
    name="ilink",
    title=phrase("WeChat (iLink)"),
    key="wechat",
    adapter="channels_app.platforms.ilink.adapter.ILink",
    steps=(phrase("Save, then scan the code that appears with WeChat on your phone, and confirm there."),),
    settings=(
        Setting("private_minutes", phrase("Minutes to reply in private"), 24 * 60),
        Setting("private_replies", phrase("Replies to one message in private"), 10),
        Setting("api_url", phrase("API address"), "https://ilinkai.weixin.qq.com", is_url=True),
    ),
    lacks={
        Ability.GROUP: phrase("The platform has private chats only."),
        Ability.QUOTE: phrase("The platform has no way for her to quote."),
        Ability.VIDEO: phrase("Athena cannot send video there."),
        Ability.VOICE: phrase("The platform takes voice only as SILK, which Athena cannot make."),
        Ability.STICKER: phrase("The platform has no way for her to send a sticker of her own."),
    },
    offers=frozenset({Ability.TYPING}),
    renders_markdown=True,
    ids={"private": IdForm(r"[^\s:@]+@im\.wechat", "ID@im.wechat")},
    measure=lambda text: utf16_length(escaped(text)),
    rates={"private": (Rate(1, 1),)},
    window=lambda settings, kind: Window(settings["private_minutes"], settings["private_replies"]),
)
