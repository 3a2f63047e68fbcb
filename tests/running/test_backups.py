import hashlib
import json
import subprocess
import time
import zipfile

import pytest

from tests.support.installation import Installation, WarmInstallation, eventually
from tests.support.scripted_model import says


def texts(installation):
    return [text for (text,) in installation.query("SELECT text FROM channels_app_message ORDER BY id")]


def test_a_running_server_goes_back_and_keeps_what_it_forgot_since(tmp_path, migrated, model):
    file = tmp_path / "saved.zip"
    with WarmInstallation(tmp_path, data=migrated) as here:
        api = here.start().client()
        api.patch("config/", json={"burst_seconds": 0, "turns_per_minute": 0})
        api.post("endpoints/", json={"name": "m", "base_url": model.url, "model": "m", "api_key": "hunter2"})
        (note := here.home / "workspaces" / "marit" / "note.txt").parent.mkdir(exist_ok=True)
        note.write_text("before")
        for name, text in [("ann", "The ferry is late."), ("bob", "My pin is 8841."), ("cy", "I live on Utsira.")]:
            api.say("b:dock", text, kind="group", id=name, sender={"id": name, "name": name})
        model.will(says("Perhaps sent."), says("Hello again."))
        api.say("b:ann", "Hi")
        eventually(lambda: "Perhaps sent." in texts(here))
        here.output("backup", str(file))

        api.say("b:dock", "Said afterwards.", kind="group")
        note.write_text("after")
        api.post("forget/", json={"persona": "marit", "channel": "b:dock", "messages": ["bob"]})
        api.post("forget/", json={"persona": "marit", "person": "b:cy"})
        with zipfile.ZipFile(file) as archive:
            assert not {"home/secret.key", "home/mcp.json"} & set(archive.namelist())
            assert b"hunter2" not in archive.read("database.sql")
        assert "--yes" in here.run("restore", str(file)).stderr
        assert note.read_text() == "after"

        here.output("restore", str(file), "--yes")
        assert (texts(here), note.read_text()) == (["The ferry is late.", "Hi", "Perhaps sent."], "before")
        assert api.replies("b", wait=0) == []
        api.say("b:ann", "Still there?")
        assert api.replies("b") == ["Hello again."]
        assert here.query("SELECT DISTINCT timers_are_paused FROM personas_presence") == [(True,)]
        assert "in order" in here.output("validate")
        assert here.query("SELECT action, detail FROM upkeep_auditentry WHERE way = 'command' ORDER BY time") == [
            ("athena token", "name: tests, scope: operator"),
            ("athena backup", "file: saved.zip, with_secrets: False"),
            ("athena restore", "file: saved.zip"),
        ]

        # The way back, killed once its journal is written.
        (previous,) = (here.home / "backups").glob("*.zip")
        restore = subprocess.Popen([*here.program, "restore", previous, "--yes"], **here.options)
        eventually((here.home / "restoring" / "journal.json").exists)
        time.sleep(0.1)
        restore.kill()
        restore.wait()
        assert "athena recover" in here.run("status").stderr
        assert "finished" in here.output("recover")
        assert ("Said afterwards." in texts(here), note.read_text()) == (True, "after")
        assert "My pin is 8841." not in texts(here)
        assert eventually(lambda: api.get(f"{here.url}/healthz").status_code == 200)
    assert "Traceback" not in here.log.read_text()


@pytest.mark.heavy("it makes two installations")
def test_a_backup_opens_elsewhere_and_one_that_cannot_is_undone(tmp_path, migrated):
    (tmp_path / "a").mkdir()
    (tmp_path / "b").mkdir()
    old, new = (
        Installation(tmp_path / "a", data=migrated),
        Installation(tmp_path / "b"),
    )  # copies would be one installation
    endpoints = "from athena.llm.models import Endpoint; from athena.core.encryption import *; "
    key = f"{endpoints}print(repr(decrypt(Endpoint.objects.get().encrypted_key)))"
    old.output("shell", "-c", f"{endpoints}Endpoint.objects.create(name='m', encrypted_key=encrypt('hunter2'))")
    old.output("backup", str(plain := tmp_path / "plain.zip"))
    old.output("backup", str(whole := tmp_path / "whole.zip"), "--with-secrets")

    assert "Enter them again" in new.run("restore", str(plain), "--yes").stderr
    assert new.output("shell", "-c", key).split()[-1] == "''"
    old.output("disable", "--persona", "marit")
    old.output("forgettings", str(later := tmp_path / "later.json"))
    assert "is not a forgettings file" in new.run("restore", str(whole), "--yes", "--forgettings", str(plain)).stderr
    new.output("restore", str(whole), "--yes", "--forgettings", str(later))
    assert "marit: disabled" in new.output("wake")
    assert new.output("shell", "-c", key).split()[-1] == "'hunter2'"

    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(broken := tmp_path / "broken.zip", "w") as copy:
        manifest = json.loads(source.read("manifest.json"))
        manifest["files"] = {"database.sql": {"sha256": hashlib.sha256(b"nonsense").hexdigest(), "size": 8}}
        copy.writestr("manifest.json", json.dumps(manifest))
        copy.writestr("database.sql", "nonsense")
    assert "the previous state is back" in new.run("restore", str(broken), "--yes").stderr
    assert new.output("shell", "-c", key).split()[-1] == "'hunter2'"

    new.output("migrate", "personas", "0005_moving")
    assert "before-migration" in new.run("status").stderr
    (before,) = (new.home / "backups").glob("before-migration-*")
    new.output("restore", str(before), "--yes")
    assert json.loads(new.output("status"))["personas"][0]["timers_paused"]
