from django.apps import AppConfig


class MemoryConfig(AppConfig):
    name = "memory"
    verbose_name = "Memory"

    def ready(self) -> None:
        from channels_app.signals import message_stored
        from memory.search import index

        message_stored.connect(index.on_message_stored)
