from django.apps import AppConfig


class ConsoleConfig(AppConfig):
    name = "athena.console"

    def ready(self) -> None:
        from athena.console.audit import AuditEraser
        from memory.forgetting import erasers

        erasers.register(AuditEraser())
