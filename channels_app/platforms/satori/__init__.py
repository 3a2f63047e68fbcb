from html import escape

from channels_app.platforms.description import MEDIA_HOSTS, Ability, Platform, Setting
from channels_app.platforms.interface import without_mass_mentions


def as_content(text: str) -> str:
    return escape(without_mass_mentions(text), quote=False).replace('"', "&quot;")


PLATFORM = Platform(
    name="satori",
    title="Satori (Koishi)",
    adapter="channels_app.platforms.satori.adapter.Satori",
    steps=("In Koishi, set up the platforms that you want, and enable the plugin server-satori with a token.",),
    settings=(
        Setting("api_url", "API address", "http://127.0.0.1:5140/satori", hint="Without /v1.", is_url=True),
        Setting("token", "Access token", is_secret=True),
        MEDIA_HOSTS,
    ),
    lacks={Ability.STICKER: "The platform has no way for her to send a sticker of her own."},
    longest=2000,  # the least of the platforms behind it
)
