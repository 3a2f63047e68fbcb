import threading
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from channels_app import events
from channels_app.models import Event


def subjects_after(seq):
    return [(each.seq, each.subject) for each in events.after(seq, limit=10)]


@pytest.mark.django_db(transaction=True)
def test_an_event_that_commits_late_is_not_passed_over():
    recorded, may_commit = threading.Event(), threading.Event()

    def slow_writer():
        with transaction.atomic():
            events.record("turn", 1, "slow")
            recorded.set()
            may_commit.wait(10)
        connection.close()

    (writer := threading.Thread(target=slow_writer)).start()
    recorded.wait(10)
    events.record("turn", 1, "quick")
    assert subjects_after(0) == [(1, "quick")]
    may_commit.set()
    writer.join()
    assert subjects_after(1) == [(2, "slow")]


def test_old_events_go_and_numbers_are_never_used_twice(db):
    events.record_each("turn", [(1, "a"), (1, "b"), (1, "c")])
    Event.objects.update(created_at=timezone.now() - events.KEPT_FOR - timedelta(hours=1))
    events.prune()
    events.record("turn", 1, "d")
    assert (subjects_after(0), events.span()) == ([(3, "c"), (4, "d")], (2, 4))
