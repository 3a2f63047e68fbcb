import shutil

import pytest

from athena.core import storage
from athena.core.storage import copies
from athena.core.storage.base import StoreFailed
from athena.tools import skills
from memory.forgetting.service import forget
from memory.forgetting.targets import Target
from personas.errors import Invalid
from tests.support.cluster import free_ports
from tests.support.scripted_model import calls

SKILL = b"---\nname: honey\ndescription: Grading honey\n---\nHold it to the light."
only_a_bucket = pytest.mark.parametrize(
    "elsewhere", [pytest.param("bucket", marks=pytest.mark.heavy("it downloads an S3 server"))], indirect=True
)


@pytest.fixture
def use(private, model, settings, elsewhere):
    settings.ATHENA_SAFETY_FILE.write_text("tools: {safe: [file_write, file_delete, shell_execute]}")

    def use(tool, chat=private, **arguments):
        model.will(calls(tool, arguments))
        chat.say("Go", mentions_persona=True)
        return model.tool_results()[0]

    return use


def test_her_files_keep_their_audience_and_are_forgotten(use, elsewhere, group, persona, settings):
    elsewhere.write("workspaces/iris/rules.txt", b"From the operator")
    for content in ("first", "蜜蜂"):
        assert use("file_write", path="notes/今天 +1%.md", content=content)["success"]
    assert use("file_read", path="notes/../notes/今天 +1%.md")["content"] == "蜜蜂"
    assert use("file_read", path=".")["entries"] == ["notes/", "rules.txt"]
    assert use("file_read", group, path=".")["entries"] == ["rules.txt"]
    assert "no such file" in use("file_read", group, path="notes/今天 +1%.md")["internal_message"]
    assert not (settings.ATHENA_HOME / "workspaces").exists()
    forget(persona, Target(person="qq:ann"))
    assert elsewhere.listdir("workspaces/iris") == ([], ["rules.txt"])


def test_no_name_leads_out_of_her_workspace_or_into_a_file(use, elsewhere):
    elsewhere.write("workspaces/iris2/a", b"Not hers")
    elsewhere.write("workspaces/iris/notes/a", b"Hers")
    for path in ("../iris2/a", "..\\iris2\\a", "/workspaces/iris2/a", "notes"):
        results = [use("file_write", path=path, content="x"), use("file_delete", path=path)]
        assert [result["success"] for result in results] == [False, False], path
    assert "Not hers" not in str(use("file_read", path="..\\iris2\\a"))
    assert "inside a file" in use("file_write", path="notes/a/b", content="x")["internal_message"]
    assert {name: elsewhere.read(name) for name in elsewhere.walk("workspaces")} == {
        "workspaces/iris2/a": b"Not hers",
        "workspaces/iris/notes/a": b"Hers",
    }


@pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")
def test_the_shell_works_on_the_store(use, elsewhere, configure):
    configure(shell_enabled=True)
    elsewhere.write("workspaces/iris/old.txt", b"3\n1\n")
    elsewhere.write("workspaces/iris/same.txt", b"")
    ran = use("shell_execute", command="mkdir out; sort old.txt >out/new.txt; rm old.txt")
    assert ran["changed"] == ["old.txt", "out/new.txt"]
    assert elsewhere.read("workspaces/iris/out/new.txt") == b"1\n3\n"
    assert elsewhere.listdir("workspaces/iris") == (["out"], ["same.txt"])


def test_the_operators_files_come_change_and_go(elsewhere):
    elsewhere.write("skills/honey/SKILL.md", SKILL)
    copies.refresh()
    assert [each.body for each in skills.every_skill()] == ["Hold it to the light."]
    elsewhere.write("skills/honey/SKILL.md", SKILL.replace(b"light", b"flame"))
    copies.refresh()
    assert [each.body for each in skills.every_skill()] == ["Hold it to the flame."]
    elsewhere.delete("skills/honey/SKILL.md")
    copies.refresh()
    assert skills.every_skill() == []


@only_a_bucket
def test_a_bucket_that_is_away_fails_the_tool_and_leaves_the_copies(use, elsewhere, settings, caplog, monkeypatch):
    elsewhere.write("mcp.json", b"{}")
    copies.refresh()
    default = settings.STORAGES["default"]
    closed = default["OPTIONS"] | {"endpoint_url": f"http://127.0.0.1:{free_ports(1)[0]}"}
    settings.STORAGES = settings.STORAGES | {"default": default | {"OPTIONS": closed}}
    result = use("file_write", path="a", content="x")
    assert "The file store failed" in result["internal_message"]
    assert "127.0.0.1" not in str(result)
    monkeypatch.setattr(copies, "FRESH_SECONDS", 0)
    copies.refresh_if_stale()
    assert "were not refreshed" in caplog.text
    assert (storage.folder() / "mcp.json").read_text() == "{}"
    wrong = default["OPTIONS"] | {"secret_key": "wrong"}
    settings.STORAGES = settings.STORAGES | {"default": default | {"OPTIONS": wrong}}
    with pytest.raises(StoreFailed, match="SignatureDoesNotMatch"):
        copies.refresh()


@only_a_bucket
def test_a_link_is_refused_before_a_bucket_is_changed(elsewhere):
    def replace_with_a_link():
        with copies.rewritten() as top:
            (top / "workspaces/iris/a").unlink()
            (top / "workspaces/iris/b").symlink_to("a")

    elsewhere.write("workspaces/iris/a", b"kept")
    with pytest.raises(Invalid, match="cannot hold workspaces/iris/b"):
        replace_with_a_link()
    assert list(elsewhere.walk("workspaces")) == ["workspaces/iris/a"]
