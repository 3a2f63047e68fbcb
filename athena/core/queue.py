import logging
from typing import Any

from celery import current_app
from kombu.exceptions import OperationalError

logger = logging.getLogger(__name__)


def enqueue(task: str, arguments: list[Any], **options: Any) -> None:
    """Only a hint that there is work in PostgreSQL. If Redis loses it, a sweep finds the work."""
    try:
        current_app.send_task(task, arguments, retry=False, **options)
    except OperationalError as error:
        logger.warning("A task could not be queued, so a sweep will find the work: %s", error)
