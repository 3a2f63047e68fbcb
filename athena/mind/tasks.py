from celery import shared_task

from athena.mind.turn import runner


@shared_task
def run_lane(persona_id: int, channel_id: int | None) -> None:
    runner.run_lane(persona_id, channel_id)
