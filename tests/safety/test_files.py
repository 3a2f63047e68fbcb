import os

import pytest

from tests.support.scripted_model import calls


@pytest.fixture
def use(private, model, settings, workspace):
    settings.ATHENA_SAFETY_FILE.write_text("tools: {safe: [file_write, file_delete]}")

    def use(tool, **arguments):
        model.will(calls(tool, arguments))
        private.say("Go")
        return model.tool_results()[0]

    return use


def test_write_list_read_and_delete(use, workspace):
    assert use("file_write", path="notes/今天.md", content="蜜蜂")["success"]
    assert use("file_read", path=".")["entries"] == ["notes/"]
    assert use("file_read", path="notes/今天.md")["content"] == "蜜蜂"
    assert use("file_delete", path="notes/今天.md")["success"]
    assert list(workspace.iterdir()) == []


def test_a_long_file_is_read_in_pages(use, workspace):
    (workspace / "long").write_text(text := "a" * 15_000 + "the end", encoding="utf-16")
    first = use("file_read", path="long")
    assert first["content"] + use("file_read", path="long", offset=first["next_offset"])["content"] == text


@pytest.mark.parametrize("tool", ["file_read", "file_write", "file_delete"])
def test_nothing_outside_the_workspace_is_reached(use, workspace, tmp_path, tool):
    outside = tmp_path / "outside.txt"
    outside.write_text("private")
    (workspace / "link").symlink_to(outside)
    for path in (os.path.relpath(outside, workspace), str(outside), "link"):
        assert "outside your workspace" in use(tool, path=path, content="changed")["internal_message"]
    assert outside.read_text() == "private"


def test_failures_name_their_cause_and_no_path_of_the_server(use, workspace):
    results = [use("file_read", path="missing"), use("file_write", path="x" * 300, content="")]
    results += [use("file_write", path=".", content=""), use("file_delete", path=".")]
    assert [result["success"] for result in results] == [False] * 4
    assert "too long" in results[1]["internal_message"]
    assert str(workspace) not in str(results)
