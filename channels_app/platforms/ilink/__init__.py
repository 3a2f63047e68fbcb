from channels_app.platforms.description import Ability, Platform, Rate, Setting, Window

PLATFORM = Platform(
    name="ilink",
    title="WeChat (iLink)",
    key="wechat",
    adapter="channels_app.platforms.ilink.adapter.ILink",
    steps=("Save, then scan the code that appears with WeChat on your phone, and confirm there.",),
    settings=(
        Setting("private_minutes", "Minutes to reply in private", 24 * 60),
        Setting("private_replies", "Replies to one message in private", 10),
        Setting("api_url", "API address", "https://ilinkai.weixin.qq.com", is_url=True),
    ),
    lacks={
        Ability.GROUP: "The platform has private chats only.",
        Ability.QUOTE: "The platform has no way for her to quote.",
        Ability.VOICE: "The platform takes voice only as SILK, which Athena cannot make.",
        Ability.STICKER: "The platform has no way for her to send a sticker of her own.",
    },
    rates={"private": (Rate(1, 1),)},
    window=lambda settings, kind: Window(settings["private_minutes"], settings["private_replies"]),
)
