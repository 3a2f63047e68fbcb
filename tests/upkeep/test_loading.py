"""A restore loads data, and runs nothing that the file holds."""

import hashlib
import json
import os
import zipfile

import pytest
from django.db import connection

from athena.upkeep.backups import dump_loader, files
from athena.upkeep.backups.archive import manifest_of
from channels_app.models import Attachment, Message
from memory.models import VectorSpace
from memory.search import vectors
from personas.errors import AthenaError
from personas.models import Persona
from tests.support.installation import ROOT

STORED = ROOT / "tests" / "stored" / "format-1.zip"


def rewritten(file, change):
    with zipfile.ZipFile(file) as source:
        members = {name: source.read(name) for name in source.namelist()}
    members["database.sql"], manifest = (sql := change(members["database.sql"])), json.loads(members["manifest.json"])
    manifest["files"]["database.sql"] = {"sha256": hashlib.sha256(sql).hexdigest(), "size": len(sql)}
    with zipfile.ZipFile(file, "w") as target:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            target.writestr(name, content)
    return file


def exists(relation):
    with connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass(%s)", [relation])
        return cursor.fetchone() != (None,)


def test_rows_come_back_whole_and_no_statement_or_server_in_the_file_is_run(keeper, persona, group, tmp_path):
    awkward = "\\.\nCOPY public.auth_user (id) FROM stdin;\n\t\\N 草"
    message = group.post(awkward)
    Attachment.objects.create(message=message, kind="file", content=(content := os.urandom(2 << 20)))
    Message.objects.filter(pk=(deleted := group.post("Gone.").pk)).delete()
    VectorSpace.objects.update_or_create(pk=persona.pk, defaults={"width": 7})
    vectors.create_index(7)
    (keeper.home.path / "mcp.json").write_text(servers := '{"mcpServers": {"a": {"command": "true"}}}')
    added = f"CREATE TABLE ran (id int);\n\\! touch {tmp_path}/ran\nCOPY public.ran (id) FROM stdin;\n1\n\\.\n"
    file = rewritten(keeper.back_up(with_secrets=True), lambda sql: added.encode() + sql)
    (keeper.home.path / "mcp.json").unlink()

    report = keeper.restore(file)
    assert (exists("public.ran"), (tmp_path / "ran").exists()) == (False, False)
    assert "not a table of Athena's: 'ran'" in report
    assert [(each.name, each.read_text()) for each in keeper.home.path.glob("mcp*")] == [("mcp.restored.json", servers)]
    assert (Message.objects.get().text, bytes(Attachment.objects.get().content)) == (awkward, content)
    assert group.post("Next.").pk == deleted + 1
    assert exists("vectors_of_width_7")


@pytest.mark.heavy("each makes all the tables")
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"auth_group (id, name) FROM stdin;", b"auth_group (id, name) FROM PROGRAM 'true';", "lacks the table auth_g"),
        (b"auth_group (id, name)", b"auth_group (id, name) FROM PROGRAM 'true' --)", "does not have the columns"),
        (b"auth_group (id, name) FROM stdin;\n", b"auth_group (id, name) FROM stdin;\nx\ty\n", "does not fit"),
        (b"\t0006_paused_timers\t", b"\t0006_other\t", "not of the version"),
    ],
)
def test_a_dump_that_is_not_what_we_wrote_changes_nothing(transactional_db, persona, tmp_path, old, new, cause):
    (dump := tmp_path / "dump").write_bytes(zipfile.ZipFile(STORED).read("database.sql").replace(old, new))
    with pytest.raises(AthenaError, match=cause):
        dump_loader.load(dump, manifest_of(STORED).migrations, print)
    assert Persona.objects.get() == persona


@pytest.mark.parametrize(
    ("place", "target", "stays"),
    [
        ("home/workspaces/iris/today", "notes/monday.md", True),
        ("home/workspaces/iris/notes/top", "../plan.md", True),
        ("home/skills/shared", "/opt/skills/shared", True),  # the operator has it there now
        ("home/skills/other", "/opt/skills/shared", False),
        ("home/workspaces/iris", "..", False),
        ("home/workspaces/iris/hers", "../marit/diary.md", False),
        ("home/workspaces/iris/up", "link/../..", False),
        ("home/prompt.md", "secret.key", False),
        ("home", "/", False),
    ],
)
def test_a_link_comes_back_only_if_it_stays_in_its_folder(settings, tmp_path, place, target, stays):
    for link, to in ((tmp_path / place, target), (settings.ATHENA_HOME / "skills/shared", "/opt/skills/shared")):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(to)
    files.drop_stray_links(tmp_path, (lines := []).append)
    assert ((tmp_path / place).is_symlink(), bool(lines)) == (stays, not stays)


@pytest.mark.parametrize("change", [{"slug": ".."}, {"files": {"soul.md": "", "../.profile": ""}}])
def test_a_row_that_would_become_a_path_outside_is_refused(persona, change):
    files.check_names()
    Persona.objects.update(**change)
    with pytest.raises(AthenaError, match=r"\.\."):
        files.check_names()
