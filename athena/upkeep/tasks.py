from celery import shared_task

from athena.upkeep import chores, operations, periodic


@shared_task
def run_operation(operation_id: str) -> None:
    operations.run(operation_id)


@shared_task
def run_chore(pk: int) -> None:
    chores.watch(pk)


@shared_task
def make_round() -> None:
    periodic.make_round()


@shared_task
def sweep_up() -> None:
    operations.sweep()
    periodic.enqueue_if_due()
