from django.apps import AppConfig


class MindConfig(AppConfig):
    name = "athena.mind"

    def ready(self) -> None:
        from athena.mind import hearing
        from channels_app.signals import message_stored

        message_stored.connect(hearing.on_message_stored)
