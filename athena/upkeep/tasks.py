from celery import shared_task

from athena.upkeep import chores, operations


@shared_task
def run_operation(operation_id: str) -> None:
    operations.run(operation_id)


@shared_task
def run_chore(pk: int) -> None:
    chores.watch(pk)
