from django.apps import AppConfig


class ConsoleConfig(AppConfig):
    name = "athena.console"

    def ready(self) -> None:
        from athena.console.forgetting import AdminLogEraser
        from memory.forgetting import erasers

        erasers.register(AdminLogEraser())
