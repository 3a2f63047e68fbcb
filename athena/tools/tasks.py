from celery import shared_task

from athena.tools.delegation import worker
from athena.tools.pictures import generation


@shared_task
def run_task(pk: int) -> None:
    worker.run(pk)


@shared_task
def run_work(pk: int) -> None:
    generation.run(pk)
