from athena.core.phrases import phrase
from channels_app.platforms.description import MEDIA_HOSTS, ONLY_IF_OFFERED, TOKEN_FOR_BRIDGE, Ability, Platform
from channels_app.platforms.qq import IDS

PLATFORM = Platform(
    name="onebot11",
    title=phrase("QQ (OneBot 11)"),
    key="qq",
    adapter="channels_app.platforms.onebot11.adapter.OneBot11",
    steps=(
        phrase("Sign a bridge, such as NapCat or LLOneBot, in to her QQ account."),
        phrase(
            "In the bridge, add a WebSocket client (a reverse WebSocket) "
            "with the address and the token that Athena gives."
        ),
    ),
    settings=(TOKEN_FOR_BRIDGE, MEDIA_HOSTS),
    offers=ONLY_IF_OFFERED,
    only_in={Ability.MENTION: "group", Ability.REACT: "group", Ability.TYPING: "private"},
    ids=IDS,
    longest=3000,
    is_dialled=True,
)
