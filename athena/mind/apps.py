from django.apps import AppConfig
from django.db.models.signals import post_delete, post_save


class MindConfig(AppConfig):
    name = "athena.mind"

    def ready(self) -> None:
        from athena.llm.models import Endpoint, Route
        from athena.mind import group_stickers
        from athena.mind.attention import interests
        from athena.mind.traces import eraser
        from athena.mind.turn import retries
        from memory.consolidation.review import consolidated
        from memory.forgetting import erasers
        from memory.search.vectors import embedded
        from personas.models import StoredOption

        erasers.register(eraser.TraceEraser())
        consolidated.connect(group_stickers.on_consolidated)
        embedded.connect(interests.on_embedded)
        for model in (Endpoint, Route, StoredOption):
            post_save.connect(retries.bring_forward, model)
            post_delete.connect(retries.bring_forward, model)
