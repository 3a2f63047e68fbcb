from athena.core.phrases import phrase
from channels_app.platforms.description import MEDIA_HOSTS, ONLY_IF_OFFERED, Ability, Platform, Setting
from channels_app.platforms.qq import IDS

PLATFORM = Platform(
    name="milky",
    title=phrase("QQ (Milky)"),
    key="qq",
    adapter="channels_app.platforms.milky.adapter.Milky",
    steps=(
        phrase("Sign a Milky bridge, such as Lagrange or LLOneBot, in to her QQ account."),
        phrase("Turn on its HTTP server with an access token, and enter its address and that token here."),
    ),
    settings=(
        Setting("api_url", phrase("API address"), hint=phrase("Without /api."), is_required=True, is_url=True),
        Setting("token", phrase("Access token"), is_secret=True),
        MEDIA_HOSTS,
    ),
    offers=ONLY_IF_OFFERED - {Ability.TYPING},
    only_in={Ability.MENTION: "group", Ability.REACT: "group"},
    ids=IDS,
    longest=3000,
)
