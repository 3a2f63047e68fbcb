import re

from athena.core.phrases import phrase
from channels_app.platforms.description import (
    ONLY_IF_OFFERED,
    PROXY,
    Ability,
    IdForm,
    Platform,
    Rate,
    Setting,
    utf16_length,
)
from channels_app.platforms.interface import without_mass_mentions

_MASKED_LINK = re.compile(r"\](?=\(\s*<?\w+://)")


def escaped(text: str) -> str:
    """Markdown is left to be rendered, but cannot mention anyone or hide an address behind other words."""
    return _MASKED_LINK.sub("]\u200b", without_mass_mentions(text))


PLATFORM = Platform(
    name="discord",
    title="Discord",
    adapter="channels_app.platforms.discord.adapter.Discord",
    steps=(
        phrase("In Discord's developer portal, make an application, and paste its bot's token here."),
        phrase("On its Bot page, turn on the Message Content and Server Members intents."),
        phrase(
            "Invite the bot with the rights to view channels, send messages, attach files, add reactions "
            "and read message history."
        ),
    ),
    settings=(
        Setting("token", phrase("Bot token"), is_required=True, is_secret=True),
        PROXY,
        Setting("api_url", phrase("API address"), "https://discord.com/api/v10", is_url=True),
    ),
    lacks={Ability.STICKER: phrase("The platform has no way for her to send a sticker of her own.")},
    offers=ONLY_IF_OFFERED - {Ability.POKE},
    renders_markdown=True,
    ids={
        "group": IdForm(r"(?:https://discord\.com/channels/)?(\d{17,20}/\d{17,20})", "SERVER/CHANNEL", r"\1"),
        "private": IdForm(r"\d{17,20}", "123456789012345678"),
    },
    longest=2000,
    measure=lambda text: utf16_length(escaped(text)),
    rates={"private": (Rate(5, 5),), "group": (Rate(5, 5),), "all": (Rate(50, 1),)},
    deduplicates=lambda settings: True,  # by nonce
)
