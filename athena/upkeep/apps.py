from django.apps import AppConfig


class UpkeepConfig(AppConfig):
    name = "athena.upkeep"

    def ready(self) -> None:
        from athena.upkeep.retention.deliveries import ReplyEraser
        from memory.forgetting import erasers

        erasers.register(ReplyEraser())
