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

from athena import celery_app
from athena.home import Home
from athena.launch import installation
from athena.upkeep import backup_schedule, chores, configuration, periodic
from athena.upkeep.backups import archive, backup_folder
from athena.upkeep.models import Chore
from memory.search import vectors
from personas.errors import Conflict, Invalid


def later(**span):
    Chore.objects.update(**{name: F(name) - timedelta(**span) for name in ("created_at", "touched_at")})


def shelve(name, hours_ago):
    (path := backup_folder.folder() / name).touch()
    os.utime(path, (time.time() - hours_ago * 3600,) * 2)


@pytest.mark.django_db(transaction=True)
def test_many_workers_take_one_backup_in_each_period(persona):
    def look(_):
        backup_schedule.start_if_due()
        connection.close()

    def all_look():
        with ThreadPoolExecutor(6) as workers:
            list(workers.map(look, range(6)))
        return Chore.objects.count()

    configuration.configure(None, {"backup_hours": 0})
    assert all_look() == 0
    configuration.configure(None, {"backup_hours": 24})
    assert all_look() == 1
    Chore.objects.update(state=Chore.State.RUNNING)
    chores.carry_out(Chore.objects.get().pk, lambda: installation.database(Home.from_environment()))
    (taken,) = backup_folder.listed()
    manifest = archive.manifest_of(taken.path)
    assert (taken.occasion, manifest.has_secrets, manifest.contents.personas) == ("scheduled", False, ["iris"])
    later(hours=23)
    assert all_look() == 1
    later(hours=1)
    assert all_look() == 2


def test_one_whose_worker_died_is_a_failure_and_is_tried_again_in_an_hour(db):
    configuration.configure(None, {"backup_hours": 24})
    backup_schedule.start_if_due()
    with pytest.raises(Conflict, match="already under way"):
        chores.start(Chore(kind=Chore.Kind.BACKUP))
    Chore.objects.update(state=Chore.State.RUNNING)
    later(minutes=1)
    periodic.make_round()
    assert (backup_schedule.failure().error, Chore.objects.count()) == ("Its worker stopped before it finished.", 1)
    later(hours=1)
    periodic.make_round()
    assert backup_schedule.failure()
    Chore.objects.filter(state=Chore.State.QUEUED).update(state=Chore.State.DONE)
    assert backup_schedule.failure() is None


def test_with_no_receipt_the_newest_file_says_when(db):
    configuration.configure(None, {"backup_hours": 24})
    shelve("scheduled-20260101-000000.zip", hours_ago=4)
    assert timedelta(hours=19) < backup_schedule.next_due() - timezone.now() < timedelta(hours=21)


def test_only_automatic_backups_are_pruned(db):
    configuration.configure(None, {"backups_kept": 2})
    for occasion in (*backup_folder.AUTOMATIC, backup_folder.MANUAL, backup_folder.UPLOADED, "scheduled-by-me"):
        for day in (1, 2, 3):
            shelve(f"{occasion}-2026010{day}-000000.zip", hours_ago=10 - day)
    for upload in ("a" * 16, "b" * 16):
        backup_folder.add_piece(upload, 0, [b"PK"])
    for left in backup_folder.folder().glob(f"{archive.SCRATCH}a*/*"):
        os.utime(left, (0, 0))
        os.utime(left.parent, (0, 0))
    before = set(backup_folder.folder().iterdir())
    backup_folder.tidy()
    gone = {path.name for path in before - set(backup_folder.folder().iterdir())}
    assert gone == {f"{occasion}-20260101-000000.zip" for occasion in backup_folder.AUTOMATIC} | {
        archive.SCRATCH + "a" * 16
    }


def test_a_round_is_made_once_a_minute_however_many_workers_look(db, django_assert_num_queries):
    periodic.make_round_if_due()
    with django_assert_num_queries(0):
        periodic.make_round_if_due()


def test_an_idle_installation_queues_no_task(private, real_embedder, monkeypatch):
    queued = []
    monkeypatch.setattr(celery_app, "send_task", lambda task, *_, **__: queued.append(task))
    private.say("Hi")
    periodic.sweep()
    assert queued == ["memory.tasks.embed"]
    vectors.embed_missing(private.persona.pk)
    periodic.sweep()
    periodic.make_round()
    assert queued == ["memory.tasks.embed"]


def test_a_persona_has_no_schedule_of_her_own(configure):
    with pytest.raises(Invalid, match="backup_hours: It is for the whole installation"):
        configure(backup_hours=1)


def test_by_default_the_first_is_taken_an_hour_after_the_first_start(db):
    recorded = MigrationRecorder(connection).migration_qs
    recorded.update(applied=timezone.now())
    periodic.make_round()
    assert not Chore.objects.exists()
    recorded.update(applied=timezone.now() - timedelta(minutes=61))
    periodic.make_round()
    assert backup_schedule.next_due() == Chore.objects.get(is_scheduled=True).created_at + timedelta(days=1)


def test_automatic_backups_age_out_and_the_last_scheduled_one_waits_for_the_next(db):
    for occasion in (*backup_folder.AUTOMATIC, backup_folder.MANUAL):
        shelve(f"{occasion}-20260101-000000.zip", hours_ago=32 * 24)
    shelve("scheduled-20260102-000000.zip", hours_ago=31 * 24)
    shelve("before-restore-20260104-000000.zip", hours_ago=29 * 24)
    backup_folder.tidy()
    lasting = ["before-restore-20260104-000000.zip", "manual-20260101-000000.zip"]
    assert sorted(each.name for each in backup_folder.listed()) == [*lasting, "scheduled-20260102-000000.zip"]
    configuration.configure(None, {"backup_hours": 0})
    backup_folder.tidy()
    assert sorted(each.name for each in backup_folder.listed()) == lasting


def test_a_scheduled_backup_does_not_fill_the_disk(db, monkeypatch):
    nearly_full = shutil.disk_usage("/")._replace(free=100 << 20)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: nearly_full)
    chore = Chore.objects.create(kind=Chore.Kind.BACKUP, is_scheduled=True, state=Chore.State.RUNNING)
    with pytest.raises(Conflict, match="the disk has 100 free"):
        chores.carry_out(chore.pk, lambda: installation.database(Home.from_environment()))
    assert backup_folder.listed() == []
