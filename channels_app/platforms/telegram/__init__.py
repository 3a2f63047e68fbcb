from athena.core.phrases import phrase
from channels_app.platforms.description import ONLY_IF_OFFERED, PROXY, Ability, IdForm, Platform, Rate, Setting

PLATFORM = Platform(
    name="telegram",
    title="Telegram",
    adapter="channels_app.platforms.telegram.adapter.Telegram",
    steps=(
        phrase("Send /newbot to @BotFather, and paste the token here."),
        phrase("For groups, send it /setprivacy and choose Disable, or she hears only what is addressed to her."),
        phrase("Make her an administrator of a large group, or Telegram does not tell her who leaves it."),
    ),
    settings=(
        Setting("token", phrase("Bot token"), is_required=True, is_secret=True),
        PROXY,
        Setting("api_url", phrase("API address"), "https://api.telegram.org", is_url=True),
        Setting(
            "files_folder",
            phrase("A local Bot API server's folder"),
            hint=phrase("Only for such a server, which serves no files: its --dir, as Athena sees it."),
        ),
    ),
    offers=ONLY_IF_OFFERED - {Ability.POKE},
    ids={"group": IdForm(r"-[1-9]\d*", "-1001234567890"), "private": IdForm(r"[1-9]\d*", "123456789")},
    longest=4096,
    rates={"private": (Rate(1, 1),), "group": (Rate(1, 1), Rate(20, 60)), "all": (Rate(30, 1),)},
)
