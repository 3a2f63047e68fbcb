from django.apps import AppConfig


class MemoryConfig(AppConfig):
    name = "memory"
    verbose_name = "Memory"

    def ready(self) -> None:
        from channels_app.signals import message_recalled, messages_stored
        from memory.forgetting import service
        from memory.search import index

        messages_stored.connect(index.on_messages_stored)
        message_recalled.connect(service.on_message_recalled)
