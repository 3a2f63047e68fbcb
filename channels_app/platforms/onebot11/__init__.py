from athena.core.phrases import phrase
from channels_app.platforms.description import MEDIA_HOSTS, TOKEN_FOR_BRIDGE, IdForm, Platform

PLATFORM = Platform(
    name="onebot11",
    title=phrase("QQ (OneBot 11)"),
    key="qq",
    adapter="channels_app.platforms.onebot11.adapter.OneBot11",
    steps=(
        phrase("Sign a bridge, such as NapCat or Lagrange, in to her QQ account."),
        phrase(
            "In the bridge, add a WebSocket client (a reverse WebSocket) "
            "with the address and the token that Athena gives."
        ),
    ),
    settings=(TOKEN_FOR_BRIDGE, MEDIA_HOSTS),
    ids={
        "group": IdForm(r"(?:group:)?([1-9]\d*)", "group:12345", r"group:\1"),
        "private": IdForm(r"(?:private:)?([1-9]\d*|anonymous:\d+)", "12345", r"\1"),
    },
    longest=3000,
    is_dialled=True,
)
