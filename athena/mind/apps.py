from django.apps import AppConfig
from django.db.models.signals import post_delete, post_save


class MindConfig(AppConfig):
    name = "athena.mind"

    def ready(self) -> None:
        from athena.mind import greeting, hearing, joining, retries, scrubbing
        from channels_app.signals import chat_opened, messages_stored
        from memory.forgetting import erasers
        from memory.search.vectors import embedded
        from personas.models import Endpoint, Route, Setting

        erasers.register(scrubbing.TraceEraser())
        messages_stored.connect(hearing.on_messages_stored)
        chat_opened.connect(greeting.greet)
        embedded.connect(joining.on_embedded)
        for model in (Endpoint, Route, Setting):
            post_save.connect(retries.bring_forward, model)
            post_delete.connect(retries.bring_forward, model)
