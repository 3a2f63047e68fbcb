from celery import shared_task

from athena.mind.context import picture_descriptions
from athena.mind.turn import runner


@shared_task
def run_lane(persona_id: int, channel_id: int | None) -> None:
    runner.run_lane(persona_id, channel_id)


@shared_task
def describe_pictures(attachment_ids: list[int]) -> None:
    picture_descriptions.describe(attachment_ids)
