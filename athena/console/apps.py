from django.apps import AppConfig


class ConsoleConfig(AppConfig):
    name = "athena.console"
