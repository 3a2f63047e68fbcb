from django.apps import AppConfig


class MindConfig(AppConfig):
    name = "athena.mind"

    def ready(self) -> None:
        from athena.mind import hearing, joining, scrubbing
        from channels_app.signals import message_stored
        from memory.forgetting import erasers
        from memory.search.vectors import embedded

        erasers.register(scrubbing.TraceEraser())
        message_stored.connect(hearing.on_message_stored)
        embedded.connect(joining.on_embedded)
