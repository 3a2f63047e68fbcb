from celery import shared_task

from athena.core.storage import copies
from athena.tools import jobs
from athena.tools.delegation import worker
from athena.tools.mcp import catalogue
from athena.tools.pictures import generation


@shared_task
def run_task(pk: int) -> None:
    worker.run(pk)


@shared_task
def run_work(pk: int) -> None:
    generation.run(pk)


@shared_task
def sweep_up() -> None:
    jobs.sweep()
    catalogue.refresh(may_wait=False)
    copies.refresh_if_stale()
