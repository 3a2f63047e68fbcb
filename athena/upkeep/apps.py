from django.apps import AppConfig


class UpkeepConfig(AppConfig):
    name = "athena.upkeep"

    def ready(self) -> None:
        from athena.mind.consent import forget_me
        from athena.upkeep import operations
        from athena.upkeep.retention.deliveries import ReplyEraser
        from memory.forgetting import erasers

        erasers.register(ReplyEraser())
        forget_me.confirmed.connect(operations.start_forgetting)
