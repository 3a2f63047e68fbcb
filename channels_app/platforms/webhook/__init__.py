from athena.core.phrases import phrase
from channels_app.platforms.description import ONLY_IF_OFFERED, Platform, Setting

PLATFORM = Platform(
    name="webhook",
    title="Webhook",
    adapter="channels_app.platforms.webhook.adapter.Webhook",
    steps=(
        phrase(
            "For an adapter of your own that would rather be called than poll the outbox. Give its platform's name."
        ),
        phrase(
            "Check each request's signature with the secret that Athena gives, as the Standard Webhooks libraries do."
        ),
    ),
    settings=(
        Setting("url", phrase("Address to call"), is_required=True, is_url=True),
        Setting("secret", "Signing secret", is_secret=True, is_generated=True),
        Setting(
            "deduplicates",
            phrase("It ignores a webhook-id that it has seen, so an unknown outcome may be sent again"),
            default=False,
        ),
    ),
    offers=ONLY_IF_OFFERED,  # in a chat whose adapter has said that it can use them
    longest=100_000,
    deduplicates=lambda settings: bool(settings["deduplicates"]),
    serves_outbox=True,
)
