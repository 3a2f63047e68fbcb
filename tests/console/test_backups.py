import fcntl
from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync
from django.contrib.admin.models import LogEntry
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from athena.home import Home
from athena.mind.models import Turn
from athena.upkeep import chores
from athena.upkeep.backups import archive, backup_folder, console_restore
from athena.upkeep.models import Chore
from channels_app.models import Message
from memory import store
from memory.models import WrittenFile
from personas.config import options_for
from tests.console.conftest import HER, signed_in, words_of
from tests.support.installation import ROOT
from tests.support.scripted_model import calls, says
from tests.upkeep.test_retention import age, prune

BACKUPS = "/admin/backups/"
STORED = (ROOT / "tests" / "stored" / "format-1.zip").read_bytes()


@pytest.fixture
def saved(settings):
    (backup_folder.folder() / "old.zip").write_bytes(STORED)
    return f"{BACKUPS}old.zip/"


def send(console, content, **fields):
    return console.post(f"{BACKUPS}upload/", {"chosen": SimpleUploadedFile("mine.zip", content), **fields})


def audited():
    return [" ".join(each.change_message.split()) for each in LogEntry.objects.order_by("pk")]


def test_a_backup_goes_up_in_pieces_comes_down_whole_and_is_deleted(console):
    upload = {"upload": "0123456789abcdef"}
    for _ in range(2):  # as when the answer was lost
        assert send(console, STORED[:1000], more=1, **upload).status_code == 202
    assert backup_folder.listed() == []
    assert send(console, STORED[1000:], offset=1000, **upload).status_code == 204
    (kept,) = backup_folder.folder().iterdir()

    async def received(response):
        return b"".join([piece async for piece in response])

    assert async_to_sync(received)(console.post(f"{BACKUPS}{kept.name}/", {"download": ""})) == STORED
    console.post(f"{BACKUPS}{kept.name}/", {"delete": ""})
    assert backup_folder.listed() == []
    assert audited() == [
        "Uploaded a backup. mine.zip",
        *(f"{did} a backup. {kept.name}" for did in ("Downloaded", "Deleted")),
    ]


@pytest.mark.parametrize(
    ("content", "fields", "cause"),
    [
        (STORED[:-30], {}, "mine.zip: is damaged"),
        (b"", {}, "mine.zip: is damaged"),
        (STORED, {"upload": "a" * 16, "offset": 5}, "A part of the upload is missing"),
        (STORED, {"upload": "../../secret"}, "Choose a file"),
    ],
    ids=["cut", "empty", "gap", "name"],
)
def test_a_bad_upload_says_why_and_leaves_nothing(console, content, fields, cause):
    send(console, content, **fields)
    assert cause in words_of(console.get(BACKUPS))
    assert (list(backup_folder.folder().iterdir()), audited()) == ([], [])


def test_a_read_only_operator_sees_the_list_and_gets_no_file(persona, saved):
    viewer = signed_in(read_only=True)
    assert "old.zip" in words_of(viewer.get(BACKUPS))
    assert "Download" not in words_of(viewer.get(f"{saved}?download=1"))
    assert [viewer.post(saved, {what: "1"}).status_code for what in ("download", "delete", "sure")] == [403] * 3


def test_only_a_listed_file_can_be_named(console):
    for name in ("..", "..%2Fsecret.key", "absent.zip"):
        assert console.post(f"{BACKUPS}{name}/", {"download": ""}).status_code == 404


def test_a_restore_is_previewed_and_needs_a_tick_and_a_supervisor(console, private, saved):
    private.post("Said since.")
    Message.objects.update(
        received_at=archive.manifest_of(backup_folder.find("old.zip").path).created_at + timedelta(days=1)
    )
    assert "Messages stored since it was taken: 1." in words_of(console.get(saved))
    assert "Tick the box" in words_of(console.post(saved, follow=True))
    assert "started one by one" in words_of(console.post(saved, {"sure": "on"}, follow=True))
    assert audited() == []


def test_a_restore_whose_process_vanished_is_not_shown_as_running(console, settings):
    home = Home(settings.ATHENA_HOME, settings.ATHENA_CACHE)
    console_restore._write(home, console_restore.Attempt(file="old.zip", operator="dee", started_at=timezone.now()))
    with console_restore._lock_file(home).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "The last restore Running" in words_of(console.get(BACKUPS))
    assert "The last restore Outcome unknown" in words_of(console.get(BACKUPS))


def test_the_schedule_is_set_and_a_failure_needs_the_operator(console):
    console.post(BACKUPS, {"backup_hours": "12", "backups_kept": "3"})
    assert (options_for(None).backup_hours, options_for(None).backups_kept) == (12, 3)
    Chore.objects.create(kind="backup", is_scheduled=True, state="failed", error="No space left on device.")
    assert all("No space left" in words_of(console.get(url)) for url in (HER, BACKUPS))


def test_findings_are_explained_and_linked(console, persona):
    store.keep(lost := WrittenFile(persona=persona, text="gone.txt"))
    console.post("/admin/validation/")
    assert "already under way" in words_of(console.post("/admin/validation/", follow=True))
    Chore.objects.update(state="running")
    chores.carry_out(Chore.objects.get().pk, None)
    shown = console.get("/admin/validation/")
    assert "Files that she wrote and that are missing × 1 She cannot read them." in words_of(shown)
    assert f'href="{HER}memories/{lost.pk}/"' in shown.text
    assert "gone.txt" in words_of(console.get(f"{HER}memories/{lost.pk}/"))
    assert "gone.txt" not in str(Chore.objects.get().result)


def test_pages_say_that_a_trace_was_pruned(console, private, model, configure):
    model.will(says("Good morning."), calls("persona_decide", {}))
    private.say("Hello.")
    private.say("No need to answer.")
    spoke, silent = Turn.objects.order_by("pk")
    configure(attention_days=0)
    age()
    prune()
    chat = f"{HER}live/{private.channel.pk}/"
    assert words_of(console.get(chat)).count("It woke her, and no trace is kept") == 2
    for url in (f"{HER}turns/", f"{HER}turns/{spoke.pk}/"):
        assert all(words in words_of(console.get(url)) for words in ("no longer kept", "Good morning."))
    assert "too old to keep" in words_of(console.get(f"{HER}turns/{silent.pk}/"))
    configure(attention_days=1)
    prune()
    assert words_of(console.get(chat)).count("Record no longer kept") == 2
