from athena.core.phrases import phrase
from channels_app.platforms.description import MEDIA_HOSTS, TOKEN_FOR_BRIDGE, Ability, IdForm, Platform

PLATFORM = Platform(
    name="onebot12",
    title="OneBot 12",
    key="onebot",
    adapter="channels_app.platforms.onebot12.adapter.OneBot12",
    steps=(
        phrase("Sign a OneBot 12 bridge in to her account."),
        phrase(
            "In the bridge, add a WebSocket client (a reverse WebSocket) "
            "with the address and the token that Athena gives."
        ),
    ),
    settings=(TOKEN_FOR_BRIDGE, MEDIA_HOSTS),
    lacks={Ability.STICKER: phrase("The platform has no way for her to send a sticker of her own.")},
    offers=frozenset({Ability.MENTION, Ability.WITHDRAW}),
    only_in={Ability.MENTION: "group"},
    ids={
        "group": IdForm(r"[^/\s]+/(group:\S+|channel:[^/\s]+/\S+)", "PLATFORM/group:ID"),
        "private": IdForm(r"([^/\s]+)/(?:private:)?+(?!group:|channel:)(\S+)", "PLATFORM/ID", r"\1/\2"),
    },
    longest=3000,
    is_dialled=True,
)
