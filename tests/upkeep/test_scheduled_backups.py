import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import F
from django.utils import timezone

from athena.home import Home
from athena.launch import installation
from athena.upkeep import chores, configuring, rounds
from athena.upkeep.backups import archive, schedule, shelf
from athena.upkeep.models import Chore
from personas.errors import Conflict, Invalid


def later(**span):
    Chore.objects.update(**{name: F(name) - timedelta(**span) for name in ("created_at", "touched_at")})


def shelve(name, hours_ago):
    (path := shelf.folder() / name).touch()
    os.utime(path, (time.time() - hours_ago * 3600,) * 2)


@pytest.mark.django_db(transaction=True)
def test_many_workers_take_one_backup_in_each_period(persona):
    def look(_):
        schedule.start_if_due()
        connection.close()

    def all_look():
        with ThreadPoolExecutor(6) as workers:
            list(workers.map(look, range(6)))
        return Chore.objects.count()

    configuring.configure(None, {"backup_hours": 0})
    assert all_look() == 0
    configuring.configure(None, {"backup_hours": 24})
    assert all_look() == 1
    Chore.objects.update(state=Chore.State.RUNNING)
    chores.carry_out(Chore.objects.get().pk, lambda: installation.database(Home.from_environment()))
    (taken,) = shelf.listed()
    manifest = archive.manifest_of(taken.path)
    assert (taken.occasion, manifest.has_secrets, manifest.contents.personas) == ("scheduled", False, ["iris"])
    later(hours=23)
    assert all_look() == 1
    later(hours=1)
    assert all_look() == 2


def test_one_whose_worker_died_is_a_failure_and_is_tried_again_in_an_hour(db):
    configuring.configure(None, {"backup_hours": 24})
    schedule.start_if_due()
    with pytest.raises(Conflict, match="already under way"):
        chores.start(Chore(kind=Chore.Kind.BACKUP))
    Chore.objects.update(state=Chore.State.RUNNING)
    later(minutes=1)
    rounds.make_round()
    assert (schedule.failure().error, Chore.objects.count()) == ("Its worker stopped before it finished.", 1)
    later(hours=1)
    rounds.make_round()
    assert schedule.failure()
    Chore.objects.filter(state=Chore.State.QUEUED).update(state=Chore.State.DONE)
    assert schedule.failure() is None


def test_with_no_receipt_the_newest_file_says_when(db):
    configuring.configure(None, {"backup_hours": 24})
    shelve("scheduled-20260101-000000.zip", hours_ago=4)
    assert timedelta(hours=19) < schedule.next_due() - timezone.now() < timedelta(hours=21)


def test_only_automatic_backups_are_pruned(db):
    configuring.configure(None, {"backups_kept": 2})
    for occasion in (*shelf.AUTOMATIC, shelf.MANUAL, shelf.UPLOADED, "scheduled-by-me"):
        for day in (1, 2, 3):
            shelve(f"{occasion}-2026010{day}-000000.zip", hours_ago=10 - day)
    for upload in ("a" * 16, "b" * 16):
        shelf.add_piece(upload, 0, [b"PK"])
    for left in shelf.folder().glob(f"{archive.SCRATCH}a*/*"):
        os.utime(left, (0, 0))
        os.utime(left.parent, (0, 0))
    before = set(shelf.folder().iterdir())
    shelf.tidy()
    gone = {path.name for path in before - set(shelf.folder().iterdir())}
    assert gone == {f"{occasion}-20260101-000000.zip" for occasion in shelf.AUTOMATIC} | {archive.SCRATCH + "a" * 16}


def test_the_turn_workers_ring_once_a_round_and_ask_the_database_nothing(db, monkeypatch, django_assert_num_queries):
    rung = []
    monkeypatch.setattr(rounds, "ring", lambda task, arguments, queue, **_: rung.append(queue))
    with django_assert_num_queries(0):
        for _ in range(3):
            rounds.ring_if_due()
    assert rung == ["background"]


def test_a_persona_has_no_schedule_of_her_own(configure):
    with pytest.raises(Invalid, match="backup_hours: It is for the whole installation"):
        configure(backup_hours=1)


def test_by_default_the_first_is_taken_an_hour_after_the_first_start(db):
    recorded = MigrationRecorder(connection).migration_qs
    recorded.update(applied=timezone.now())
    rounds.make_round()
    assert not Chore.objects.exists()
    recorded.update(applied=timezone.now() - timedelta(minutes=61))
    rounds.make_round()
    assert schedule.next_due() == Chore.objects.get(is_scheduled=True).created_at + timedelta(days=1)


def test_automatic_backups_age_out_and_the_last_scheduled_one_waits_for_the_next(db):
    for occasion in (*shelf.AUTOMATIC, shelf.MANUAL):
        shelve(f"{occasion}-20260101-000000.zip", hours_ago=32 * 24)
    shelve("scheduled-20260102-000000.zip", hours_ago=31 * 24)
    shelve("before-restore-20260104-000000.zip", hours_ago=29 * 24)
    shelf.tidy()
    lasting = ["before-restore-20260104-000000.zip", "manual-20260101-000000.zip"]
    assert sorted(each.name for each in shelf.listed()) == [*lasting, "scheduled-20260102-000000.zip"]
    configuring.configure(None, {"backup_hours": 0})
    shelf.tidy()
    assert sorted(each.name for each in shelf.listed()) == lasting


def test_a_scheduled_backup_does_not_fill_the_disk(db, monkeypatch):
    nearly_full = shutil.disk_usage("/")._replace(free=100 << 20)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: nearly_full)
    chore = Chore.objects.create(kind=Chore.Kind.BACKUP, is_scheduled=True, state=Chore.State.RUNNING)
    with pytest.raises(Conflict, match="the disk has 100 free"):
        chores.carry_out(chore.pk, lambda: installation.database(Home.from_environment()))
    assert shelf.listed() == []
