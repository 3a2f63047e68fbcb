from django.apps import AppConfig


class ChatsConfig(AppConfig):
    name = "channels_app"
    verbose_name = "Chats"
