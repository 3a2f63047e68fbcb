import shutil
from urllib.parse import parse_qs, urlsplit

import pytest
from django.db import connection

from athena.llm.models import ModelCall
from athena.tools.services import catalogue
from athena.tools.shell import sandbox
from memory.models import WrittenFile
from tests.support.chat import Chat
from tests.support.serving import serving
from tests.tools.conftest import offered

ARTICLE = "<p>" + "蜜蜂在春天分群，养蜂人要提前准备空箱。" * 20 + "</p>"
PAGE = f"<html><title>养蜂</title><script>spy()</script><body><nav>Menu</nav><article>{ARTICLE}</article></html>"


@pytest.mark.parametrize(
    ("provider", "answer"),
    [
        ("searxng", {"results": [{"title": "Bees", "url": "https://bees.example", "content": "A & B"}]}),
        (
            "brave",
            {
                "web": {
                    "results": [
                        {"title": "Bees", "url": "https://bees.example", "description": "<strong>A</strong> &amp; B"}
                    ]
                }
            },
        ),
    ],
)
def test_a_search_is_offered_once_set_up_and_is_counted(use, private, model, provider, answer):
    private.say("hello")
    assert "web_search" not in offered(model)
    with serving(lambda request: (200, {}, answer)) as engine:
        catalogue.save("search", provider=provider, base_url=engine.url, api_key="hunter2", price=0.5, is_enabled=True)
        found = use("web_search", {"query": "蜜蜂 &q=1"})
    assert found["results"] == [{"title": "Bees", "url": "https://bees.example", "snippet": "A & B"}]
    assert parse_qs(urlsplit(engine.seen[0].path).query)["q"] == ["蜜蜂 &q=1"]
    assert (engine.seen[0].headers["X-Subscription-Token"] == "hunter2") == (provider == "brave")
    assert ModelCall.objects.get(task="search").cost == 0.5


def test_a_page_is_read_as_text_and_no_private_address_is_reached_unless_named(use, configure):
    def answer(request):
        return {
            "/": (200, {"Content-Type": "text/html; charset=gbk"}, PAGE.encode("gbk")),
            "/away": (302, {"Location": hidden.url}, b""),
            "/large": (200, {"Content-Type": "text/plain"}, bytes(3 << 20)),
            "/zip": (200, {"Content-Type": "application/zip"}, b"PK"),
        }[request.path]

    with serving(lambda request: (200, {}, b"secret")) as hidden, serving(answer) as site:
        links = " ".join(site.url + path for path in ("", "/away", "/large", "/zip"))
        assert "private address" in use("web_fetch", {"url": site.url}, said=links)["internal_message"]
        assert site.seen == []
        configure(web_fetch_hosts=site.url)
        page = use("web_fetch", {"url": site.url})
        causes = [
            use("web_fetch", {"url": site.url + path})["internal_message"] for path in ("/away", "/large", "/zip")
        ]
    assert page["title"] == "养蜂"
    assert "蜜蜂在春天分群" in page["content"]
    assert not any(litter in page["content"] for litter in ("spy", "Menu", "<p>"))
    assert [words in cause for words, cause in zip(("private", "2 MiB", "not a page"), causes, strict=True)] == [
        True
    ] * 3
    assert hidden.seen == []
    assert "http(s)" in use("web_fetch", {"url": "file:///etc/hostname"})["internal_message"]


@pytest.fixture
def sh(use, configure, allow, request):
    if not shutil.which("bwrap") and not request.config.getoption("everything"):
        pytest.skip("bubblewrap is not installed")
    configure(shell_enabled=True)
    allow("shell_execute", "file_write")
    return lambda command, *chat: use("shell_execute", {"command": command}, *chat)


def test_the_shell_is_off_by_default(use):
    assert "no tool shell_execute" in use("shell_execute", {"command": "true"})["internal_message"]


def test_a_command_works_on_her_workspace_and_on_nothing_else(sh, workspace, settings, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2")
    (workspace / "old.txt").write_text("3\n1\n")
    ran = sh("mkdir out; sort old.txt | tee out/蜂.txt; rm old.txt; ln -s /etc link; exit 3")
    assert ran == {"success": True, "exit_code": 3, "output": "1\n3\n", "changed": ["old.txt", "out/蜂.txt"]}
    assert [each.name for each in workspace.rglob("*")] == ["out", "蜂.txt"]
    with serving(lambda request: (200, {}, b"")) as ours:
        assert sh(f"bash -c 'echo >/dev/tcp/127.0.0.1/{ours.server_port}'")["exit_code"] == 1
    assert "hunter2" not in sh("env; cat /proc/*/environ")["output"]
    assert sh(f"cat {settings.ATHENA_SAFETY_FILE} || touch /usr/x || touch /x")["exit_code"] != 0


def test_a_command_sees_only_this_audiences_files_and_what_it_writes_has_one(sh, use, persona, workspace):
    bob = Chat(persona, "qq:bob", "private", "bob")
    use("file_write", {"path": "diary.txt", "content": "Ann's secret"})
    sh("cp diary.txt copy.txt")
    assert sh("ls -A", bob)["output"] == ""
    assert "cannot be used" in sh("echo x >diary.txt", bob)["problem"]
    assert (workspace / "diary.txt").read_text() == "Ann's secret"
    assert WrittenFile.objects.count() == 2


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("touch a; sleep 30", "more than 2 seconds"),
        ("touch a; yes", "wrote too much"),
        ("truncate -s 9G a", "wrote too much"),
    ],
)
def test_a_command_that_passes_a_limit_is_ended_and_changes_nothing(sh, configure, workspace, command, cause):
    configure(shell_seconds=2 if "sleep" in command else 60)
    assert cause in sh(command)["problem"]
    assert list(workspace.iterdir()) == []


def test_processes_memory_and_disk_are_bounded(sh, monkeypatch):
    assert "fork" in sh("for i in $(seq 200); do sleep 5 & done")["output"].lower()
    assert "No space" in sh("head -c 70M /dev/zero >/tmp/a")["output"]
    monkeypatch.setattr("athena.tools.shell.sandbox.MEMORY_BYTES", 50 << 20)
    assert "of memory" in sh("(head -c 200M /dev/zero; sleep 5) | tail")["problem"]


@pytest.mark.django_db(transaction=True)
def test_no_connection_is_held_while_a_command_runs(allow, configure, use, monkeypatch):
    allow("shell_execute")
    configure(shell_enabled=True)
    monkeypatch.setattr(sandbox, "is_installed", lambda: True)
    monkeypatch.setattr(sandbox, "run", lambda *_, **__: sandbox.Ran(f"held: {connection.connection}", stopped="Over."))
    assert use("shell_execute", {"command": "true"})["output"] == "held: None"
