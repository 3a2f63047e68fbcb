"""What users have stored opens whole in this version. docs/stored-data.md says how a release adds to it."""

import gzip
import json
import shutil
import subprocess
from contextlib import contextmanager
from importlib.metadata import version

import pytest

from athena.home import Home
from athena.launch.embedded import EmbeddedServers
from athena.upkeep.backups import archive
from tests.stored import releases
from tests.support.installation import Installation, eventually
from tests.support.scripted_model import says

each_release = pytest.mark.parametrize("release", releases.RELEASES, ids=lambda folder: folder.name)


def facts_of(release):
    return json.loads((release / "facts.json").read_text())


@contextmanager
def with_empty_database(here):
    """Its servers stay up between commands, so that rows are counted before any worker could prune or add some."""
    (home := Home(here.home, Home.from_environment().cache)).prepare()
    with EmbeddedServers(home, print), here:
        yield home


def test_this_version_and_this_backup_format_are_stored():
    assert releases.STORED / version("athena") in releases.RELEASES, "Run python -m tests.stored.add_release"
    formats = {archive.manifest_of(file).format for file in releases.STORED.glob("format-*.zip")}
    assert formats == set(range(1, archive.FORMAT + 1))


@each_release
def test_no_released_migration_was_edited_or_removed(release):
    released, present = facts_of(release)["migrations"], releases.migration_digests()
    assert released
    assert [name for name, digest in released.items() if present.get(name) != digest] == [], "Add a new one instead"


@pytest.mark.heavy("it makes another installation")
@each_release
def test_a_released_database_opens_whole_and_she_answers(tmp_path, model, release):
    here, stored = Installation(tmp_path, ATHENA_SECRET_KEY=releases.SECRET), facts_of(release)["rows"]
    with with_empty_database(here) as home:
        sql = gzip.decompress((release / "database.sql.gz").read_bytes()).decode().replace(releases.MODEL, model.url)
        psql = [releases.postgres_program("psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", home.database_url]
        subprocess.run(psql, input=sql, text=True, check=True, stdout=subprocess.DEVNULL)
        shutil.copytree(release / "workspaces", here.home / "workspaces", dirs_exist_ok=True)

        assert "in order" in here.output("validate")  # which first migrates it, as every start does
        assert all(count for count, _ in stored.values())
        assert releases.fingerprints(home) == stored

        model.default = says("Under the blue flowerpot.")
        api = here.start().client()
        asked = {"persona": "iris", "channel": "qq:allotment", "query": "where can I find the spare key", "limit": 1}
        assert api.post("recall/", json=asked).json()["results"][0]["sources"] == ["key"]
        said = {"persona": "iris", "kind": "group", "sender": {"id": "cy", "name": "Cy"}}
        api.say("qq:allotment", "My pin is 8841.", id="forgotten", **said)
        api.say("qq:allotment", "Iris, where is the key?", **said)
        claimed = {"platform": "qq", "wait": 10}
        eventually(lambda: "qq:allotment" in api.get("outbox/", params=claimed).text, 90)
        shown = "\n".join(map(model.text_of, range(len(model.requests))))
        assert ("The spare key is under" in shown, "8841" in shown) == (True, False)
        assert set(model.keys) == {f"Bearer {releases.API_KEY}"}
    assert "Traceback" not in here.log.read_text()


@pytest.mark.heavy("it makes another installation")
def test_a_backup_in_the_first_format_opens_whole(tmp_path, model):
    rows = {"channels_app_message": 20, "memory_memory": 28, "memory_vector": 44, "mind_turn": 8}
    with with_empty_database(here := Installation(tmp_path)):
        here.output("restore", str(releases.STORED / "format-1.zip"), "--yes")
        assert {table: here.query(f"SELECT count(*) FROM {table}")[0][0] for table in rows} == rows
        assert (here.home / "workspaces" / "marit" / "ledger.txt").read_text() == "Seat 14.\n"
        assert "in order" in here.output("validate")
        here.query("UPDATE personas_endpoint SET base_url = %s RETURNING id", model.url)
        asked = {"persona": "marit", "channel": "chat:harbour", "query": "compass", "kinds": ["episode"]}
        assert "dent in the lid" in here.start().client().post("recall/", json=asked).text
