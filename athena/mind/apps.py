from django.apps import AppConfig


class MindConfig(AppConfig):
    name = "athena.mind"

    def ready(self) -> None:
        from athena.mind import greeting, hearing, joining, scrubbing
        from channels_app.signals import chat_opened, messages_stored
        from memory.forgetting import erasers
        from memory.search.vectors import embedded

        erasers.register(scrubbing.TraceEraser())
        messages_stored.connect(hearing.on_messages_stored)
        chat_opened.connect(greeting.greet)
        embedded.connect(joining.on_embedded)
