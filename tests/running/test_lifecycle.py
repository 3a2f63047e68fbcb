"""Starting, stopping, dying, and the commands."""

import json
import os
import pwd
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import httpx2
import psutil
import pytest

from athena.home import Home
from athena.launch.embedded import EmbeddedServers
from athena.launch.processes import Recorded, is_alive
from tests.support.installation import ROOT, Installation, WarmInstallation, copy_database, eventually
from tests.support.scripted_model import says


def is_healthy(installation):
    return httpx2.get(f"{installation.url}/healthz", trust_env=False, timeout=60).status_code == 200


def test_it_survives_kill_9_of_anything_and_stops_leaving_nothing(tmp_path, migrated, model):
    with WarmInstallation(tmp_path, data=migrated, OPENAI_BASE_URL=model.url, ATHENA_MODEL="scripted") as athena:
        api = athena.start().client()
        listening = {
            each.laddr for process in athena.descendants() for each in process.net_connections() if not each.raddr
        }
        assert listening == {("127.0.0.1", int(athena.port))}
        assert "already running" in athena.run("serve", "--port", "0").stderr

        for name in ("bin/postgres", "redis-server", "roles web"):
            victim = athena.child(name)
            victim.kill()
            eventually(lambda: athena.child(name) not in (None, victim))  # noqa: B023
        eventually(lambda: is_healthy(athena), 90)

        model.will(says("Never sent.", gate=(gate := threading.Event())), says("After the restart."))
        assert api.say("qq:ann", "Hello", id="same").status_code == 201
        eventually(lambda: model.requests)
        first_life = athena.descendants()
        athena.process.kill()
        athena.start(athena.port)
        assert api.say("qq:ann", "Hello", id="same").status_code == 200
        assert api.replies("qq") == ["After the restart."]
        gate.set()
        assert (api.replies("qq", wait=1), len(model.requests)) == ([], 2)

        everything = first_life + athena.descendants()
    assert athena.process.returncode == 0
    assert list(filter(is_alive, everything)) == []


@pytest.mark.heavy("it starts a server of its own")
def test_a_second_turn_worker_answers_and_leaves_when_an_mcp_server_is_set_up(tmp_path, migrated, model):
    chosen = {"OPENAI_BASE_URL": model.url, "ATHENA_MODEL": "scripted", "ATHENA_TURN_WORKERS": "2"}
    with WarmInstallation(tmp_path, data=migrated, **chosen) as athena:
        api = athena.start().client()
        first = Recorded(athena.home / "run", "turns").find()
        first.suspend()
        try:
            for number in range(2):  # the first may have asked Redis for one task already
                api.say(f"qq:{number}", "Hello")
            assert "Hello." in api.replies("qq")
        finally:
            first.resume()
        (athena.home / "mcp.json").write_text(json.dumps({"mcpServers": {"notes": {"command": "true"}}}))
        eventually(lambda: athena.child("roles turns-2") is None)


def test_commands_work_with_no_server_running(tmp_path):
    athena = Installation(tmp_path)
    (tmp_path / "鹪鹩").mkdir()
    (tmp_path / "鹪鹩" / "soul.md").write_text("I am Wren.")
    assert json.loads(athena.output("persona", "check", "鹪鹩"))["name"] == "Wren"
    assert not athena.home.exists()
    athena.output("persona", "import", "鹪鹩")
    assert "You are Wren" in athena.output("prompt", "鹪鹩")
    athena.output("persona", "export", "鹪鹩", "out")
    assert (tmp_path / "out" / "soul.md").read_text() == "I am Wren."
    assert json.loads(athena.output("config", "--persona", "marit", '{"burst_seconds": 4}'))["burst_seconds"] == 4
    status = json.loads(athena.output("status"))
    assert (status["running"], [each["slug"] for each in status["personas"]]) == (False, ["marit", "qiaoqiao", "鹪鹩"])
    assert (athena.home / "secret.key").stat().st_mode & 0o077 == 0
    assert not [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == str(athena.home / "postgres")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["prompt", "nobody"], "no persona 'nobody'"),
        (["config", "{oops"], "Not valid JSON"),
        (["persona", "import", "missing"], "missing: does not exist"),
        (["token", "two words"], "platform"),
        (["frobnicate"], "No such command"),
    ],
)
def test_a_failed_command_gives_one_clear_message(server, arguments, message):
    result = server.run(*arguments)
    assert (result.returncode > 0, message in result.stderr, "Traceback" in result.stderr) == (True, True, False)


def test_a_start_that_cannot_work_says_why(tmp_path):
    (tmp_path / "rules.yaml").write_text("tools:\n  safe: []\n  forbiden: [a]\n")
    with socket.create_server(("127.0.0.1", 0)) as taken, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        cases = [
            ({"ATHENA_SAFETY_FILE": "rules.yaml"}, 0, "rules.yaml, line 3: unknown key `forbiden`"),
            ({}, taken.getsockname()[1], "Address already in use"),
            ({"DATABASE_URL": "sqlite:///db"}, 0, "must start with postgres://"),
            ({"DATABASE_URL": f"postgres://u:hunter2@127.0.0.1:{closed.getsockname()[1]}/db"}, 0, "Check DATABASE_URL"),
        ]
        for environment, port, message in cases:
            result = Installation(tmp_path, **environment).run("serve", "--port", str(port))
            assert (result.returncode, message in result.stderr) == (1, True), result.stderr
            assert "Traceback" not in result.stderr
            assert "hunter2" not in result.stderr


def test_it_uses_the_servers_that_it_is_given(tmp_path, migrated, model):
    elsewhere = Home(tmp_path / "elsewhere", Home.from_environment().cache)
    elsewhere.prepare()
    copy_database(migrated, elsewhere.path)
    urls = {"DATABASE_URL": elsewhere.database_url, "REDIS_URL": elsewhere.redis_url}
    with EmbeddedServers(elsewhere, print), Installation(tmp_path, OPENAI_BASE_URL=model.url, **urls) as athena:
        api = athena.start().client()
        api.say("qq:ann", "Hello")
        assert api.replies("qq") == ["Hello."]
        assert (athena.child("postgres"), athena.child("redis-server")) == (None, None)


@pytest.fixture
def open_folder():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        yield Path(name)


@pytest.mark.heavy("it builds a wheel and installs every dependency again")
def test_a_wheel_runs_outside_the_checkout_as_an_ordinary_user(open_folder, model):
    is_root = os.geteuid() == 0
    # Root's own Python may be in a folder that nobody else can enter.
    python = shutil.which("python3", path=os.defpath) if is_root else sys.executable
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", open_folder, ROOT], check=True)
    subprocess.run([python, "-m", "venv", "--without-pip", open_folder / "venv"], check=True)
    install = ["install", "--no-compile", "--constraint", ROOT / "requirements.txt", *open_folder.glob("*.whl")]
    subprocess.run([*pip, "--python", open_folder / "venv/bin/python", *install], check=True)
    environment = {"HOME": str(open_folder), "ATHENA_CACHE": str(open_folder / "cache"), "OPENAI_BASE_URL": model.url}
    environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(open_folder / "bytecode")}
    user = pwd.getpwnam("nobody").pw_uid if is_root else None
    with Installation(open_folder, program=[open_folder / "venv/bin/athena"], user=user, **environment) as athena:
        api = athena.start().client()
        assert "Fetching PostgreSQL with pgvector from conda-forge" in athena.log.read_text()
        api.say("qq:ann", "Hello")
        assert api.replies("qq") == ["Hello."]
        assert "Marit Holm" in httpx2.get(athena.link, follow_redirects=True, trust_env=False).text
        assert httpx2.get(f"{athena.url}/static/console/chat.js", trust_env=False).status_code == 200


@pytest.mark.heavy("it downloads llama.cpp and a model")
def test_with_no_endpoint_a_real_local_model_answers(tmp_path, migrated):
    """This model cannot play a persona. It is small enough to prove the conversion and the wiring in CI."""
    with Installation(tmp_path, data=migrated, ATHENA_LOCAL_MODEL="HuggingFaceTB/SmolLM2-135M-Instruct") as athena:
        api = athena.start().client()
        api.post("personas/", json={"slug": "wren", "files": {"soul.md": "I am Wren. I love to chat about birds."}})
        assert athena.child("local-model") is None
        api.say("qq:ann", "Name a bird.", persona="wren")
        [turn] = eventually(lambda: [each for each in api.turns("qq:ann") if each["state"] != "running"], 900)
        call = turn["steps"][-1]["call"]
        assert (turn["state"], call["endpoint"], call["estimated"]) == ("done", "local", False)
        assert call["completion_tokens"] > 0
        assert call["model"] == "SmolLM2-135M-Instruct"
        everything = athena.descendants()
    assert list(filter(is_alive, everything)) == []
