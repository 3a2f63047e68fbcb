"""Two web processes and two turn workers, which share PostgreSQL, Redis and a bucket, and no folder."""

import json
import re
import secrets
import shutil
import signal
import ssl
import subprocess
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import pairwise
from types import SimpleNamespace

import httpx2
import psycopg
import pytest
from websockets.sync.client import connect

from athena.core.storage.bucket import Bucket
from athena.home import Home
from athena.launch.embedded import EmbeddedServers
from tests.running.test_sockets import frames_until, open_chat
from tests.support.cluster import Machine, free_ports
from tests.support.installation import ROOT, Api, eventually
from tests.support.scripted_model import ScriptedModel, calls, says

pytestmark = pytest.mark.heavy("it starts seven processes and an S3 server")
ROLES = ("web", "web", "turns", "turns", "background", "gateway", "beat")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, s3):
    folder, model, [port] = tmp_path_factory.mktemp("cluster"), ScriptedModel(), free_ports(1)
    (servers := Home(folder / "servers", Home.from_environment().cache)).prepare()
    shared = s3 | {"DATABASE_URL": servers.database_url, "REDIS_URL": servers.redis_url}
    shared |= {"ATHENA_SECRET_KEY": secrets.token_urlsafe(50), "ATHENA_FILES": "s3://athena/cluster"}
    shared |= {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "hunter2-very-secret", "ATHENA_MODEL": "scripted"}
    shared |= {"ATHENA_PUBLIC_URL": f"https://127.0.0.1:{port}"}
    keys = {name: s3[f"ATHENA_S3_{name.upper()}"] for name in ("access_key", "secret_key")}
    bucket = Bucket(
        endpoint_url=s3["ATHENA_S3_ENDPOINT"], bucket_name="athena", location="cluster", region_name="us-east-1", **keys
    )
    bucket.write("safety.yaml", b"tools: {safe: [file_write]}")

    def machine(name, **changes):
        return stack.enter_context(Machine(folder / name, **shared | changes))

    def query(sql, *values):
        with psycopg.connect(servers.database_url) as database:
            return database.execute(sql, values).fetchall()

    with EmbeddedServers(servers, print), ExitStack() as stack:
        stack.callback(model.close)
        # All at once, on an empty database.
        everyone = [machine(f"{role}{n}").launch(role, "--stop-seconds", "2") for n, role in enumerate(ROLES)]
        webs, workers = [each.wait_until_running() for each in everyone][:2], everyone[2:4]
        (desk := machine("desk")).output("config", '{"burst_seconds": 0, "turns_per_minute": 0}')
        token = desk.output("token", "tests", "--scope", "operator").split()[-1]
        apis = [stack.enter_context(Api(web.url, token)) for web in webs]
        eventually(lambda: apis[0].get(f"{webs[0].url}/healthz").is_success)
        yield SimpleNamespace(
            everyone=everyone,
            webs=webs,
            workers=workers,
            desk=desk,
            apis=apis,
            token=token,
            model=model,
            bucket=bucket,
            port=port,
            machine=machine,
            query=query,
            database_url=servers.database_url,
        )
    for each in everyone:
        assert [line for line in each.lines() if re.search("hunter2|Traceback|Zanzibar", str(line))][:1] == []


@pytest.fixture
def model(cluster):
    eventually(lambda: cluster.query("SELECT 1 FROM mind_turn WHERE state = 'running'") == [])
    cluster.model.reset()
    return cluster.model


def workers_of(cluster, turns):
    """By their logs."""
    ids = {turn["id"] for turn in turns}
    return [each for each in cluster.workers if ids & {line["turn"] for line in each.finished_turns()}]


def test_of_processes_that_start_together_one_prepares_the_database(cluster):
    said = [line["message"] for each in cluster.everyone for line in each.lines()]
    assert said.count("Preparing the database") == 1
    assert len({each.home for each in cluster.everyone}) == len(ROLES)
    for api, web in zip(cluster.apis, cluster.webs, strict=True):
        counted = re.findall(r'athena_processes{role="(\w+)"} (\d+)', api.get(f"{web.url}/metrics").text)
        assert {role: int(count) for role, count in counted} == {role: ROLES.count(role) for role in ROLES}


def test_order_within_a_channel_holds(cluster, model):
    def answer(request):
        seen = re.findall(r"Zanzibar (\d+)", json.dumps(request["messages"]))
        return says(f"Up to {max(map(int, seen))}", ".", pause=0.05)

    def talk(name):
        heard = []
        for number in range(1, 13):
            api = cluster.apis[number % 2]
            assert api.say(f"{name}:1", f"Zanzibar {number}", sender={"id": name, "name": name}).is_success
            time.sleep(0.05)
            while number % 3 == 0 and number not in heard:
                replies = api.replies(name)
                assert replies
                heard += [int(re.search(r"\d+", reply)[0]) for reply in replies]
        return heard

    model.default = answer
    with ThreadPoolExecutor() as pool:
        for heard in pool.map(talk, "abcd"):
            assert all(earlier < later for earlier, later in pairwise(heard)), heard
    eventually(lambda: cluster.query("SELECT 1 FROM mind_turn WHERE state = 'running'") == [])
    overlapping = """SELECT a.id, b.id FROM mind_turn a JOIN mind_turn b ON a.channel_id = b.channel_id
        AND a.id < b.id AND (b.started_at < a.finished_at OR b.position <= a.position)"""
    assert cluster.query(overlapping) == []
    assert any(len(workers_of(cluster, cluster.apis[0].turns(f"{name}:1"))) == 2 for name in "abcd")
    stored = [pk for (pk,) in cluster.query("SELECT id FROM mind_turn ORDER BY id")]
    eventually(lambda: sorted(line["turn"] for each in cluster.workers for line in each.finished_turns()) == stored)


def test_events_reach_sockets_on_either_web_process(cluster, model):
    model.will(calls("send_message", {"text": "The tide turns at four, give or take."}, pause=0.05))
    with ExitStack() as stack:
        chats = [stack.enter_context(open_chat(web, "web:tide", cluster.token)) for web in cluster.webs]
        addresses = [f"{web.url.replace('http', 'ws')}/ws/events/?token={cluster.token}" for web in cluster.webs]
        watchers = [stack.enter_context(connect(address, proxy=None)) for address in addresses]
        for socket in (*chats, *watchers):
            frames_until(socket, type="ready")
        chats[0].send(json.dumps({"type": "message", "text": "When?"}))
        for chat in chats:
            frames = frames_until(chat, from_persona=True)
            assert {"typing", "draft", "message"} <= {frame["type"] for frame in frames}
            assert frames[-1]["text"] == "The tide turns at four, give or take."
        first, second = ([frame["seq"] for frame in frames_until(each, type="delivery")] for each in watchers)
        assert first[-1] == second[-1]


def test_the_budget_stays_exact(cluster, model):
    def spent():
        return cluster.query("SELECT sum(prompt_tokens + completion_tokens) FROM personas_modelcall")[0][0] or 0

    def say(number):
        return cluster.apis[number % 2].say(f"budget:{number}", "Hello", sender={"id": f"s{number}", "name": "Sam"})

    def turns(state):
        return [turn for n in range(1, 17) for turn in cluster.apis[0].turns(f"budget:{n}") if turn["state"] == state]

    before, model.default = spent(), says("Hello.", gate=(gate := threading.Event()))
    say(0)
    eventually(lambda: model.requests)
    reserved = spent() - before  # for one call, until it is answered
    budget = before + 4 * reserved + 150
    cluster.desk.output("config", json.dumps({"daily_token_budget": budget}))
    try:
        with psycopg.connect(cluster.database_url) as database, ThreadPoolExecutor(16) as pool:
            # Turns can read what is spent and cannot add to it, so that they all come to the brink together.
            database.execute("LOCK TABLE personas_modelcall IN SHARE MODE")
            list(pool.map(say, range(1, 17)))
            eventually(lambda: len(cluster.query("SELECT 1 FROM pg_locks WHERE NOT granted")) >= 6)
        eventually(lambda: len({turn["channel"] for turn in turns("failed")}) + len(model.requests) >= 17)
        assert len(model.requests) == 4
        assert budget - reserved < spent() <= budget
        assert all("daily_token_budget" in turn["error"] for turn in turns("failed"))
    finally:
        gate.set()
        cluster.desk.output("config", '{"daily_token_budget": 0}')
    # With the budget lifted, those who were refused are answered too, each once.
    eventually(lambda: len(turns("done")) == 16 and spent() == before + 17 * 110)
    eventually(lambda: len(workers_of(cluster, turns("failed") + turns("done"))) == 2)


def test_nginx_in_front(cluster, model, tmp_path):
    """docs/deploy/nginx.conf, with only its addresses and paths changed."""
    [plain], url = free_ports(1), f"https://127.0.0.1:{cluster.port}"
    names = ["-subj", "/CN=athena", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", tmp_path / "privkey.pem", "-out", tmp_path / "fullchain.pem"]
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *names, *files], check=True)
    example = (ROOT / "docs/deploy/nginx.conf").read_text()
    for old, new in {
        "server web:8000;": "".join(f"server {web.url.removeprefix('http://')};" for web in cluster.webs),
        "listen 80": f"listen 127.0.0.1:{plain}",
        "listen 443": f"listen 127.0.0.1:{cluster.port}",
        "/etc/nginx/tls": str(tmp_path),
        "/var/log/nginx": str(tmp_path),
    }.items():
        example = example.replace(old, new)
    scratch = "".join(f"{each}_temp_path {each};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    around = f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ {scratch}\n{example} }}"
    (tmp_path / "nginx.conf").write_text(around)
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")

    def browser(address):
        transport = httpx2.HTTPTransport(verify=trust, local_address=address, retries=6)
        return stack.enter_context(httpx2.Client(base_url=url, transport=transport, trust_env=False, timeout=60))

    def sign_in(client, name, **headers):
        client.get("/admin/login/")
        form = {"username": name, "password": "wrong", "csrfmiddlewaretoken": client.cookies["csrftoken"]}
        return client.post("/admin/login/", data=form, headers=headers | {"Origin": url}).status_code

    with ExitStack() as stack:
        nginx = stack.enter_context(subprocess.Popen([program, "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"]))
        stack.callback(nginx.terminate)
        clumsy, other = browser("127.0.0.2"), browser("127.0.0.3")
        tries = [sign_in(clumsy, f"user{n}", **{"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(5)]
        assert (tries, sign_in(other, "another")) == ([200] * 4 + [429], 200)

        link = cluster.desk.output("login-link").split()[-1]
        page = other.get(link, follow_redirects=True)
        assert "Marit Holm" in page.text
        assert "max-age=2592000" in page.headers["Strict-Transport-Security"]
        told_plain = cluster.apis[0].get(f"{cluster.webs[0].url}/admin/", headers={"X-Forwarded-Proto": "http"})
        assert told_plain.headers["Location"] == f"{url}/admin/"

        cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in other.cookies.items())}
        options = {"ssl": trust, "origin": url, "headers": cookie}
        with open_chat(SimpleNamespace(url=url), "console:proxied", None, **options) as chat:
            chat.send(json.dumps({"type": "message", "text": "Hello"}))
            assert frames_until(chat, from_persona=True)[-1]["text"] == "Hello."

        bearer = {"Authorization": f"Bearer {cluster.token}", "Content-Type": "application/json"}
        sizes = (8 << 20, 17 << 20)
        answers = [other.post("/api/v1/history/", content=b"{}".ljust(size), headers=bearer) for size in sizes]
        assert [answer.status_code for answer in answers] == [400, 413]
    assert link.rpartition("/")[2] not in (tmp_path / "access.log").read_text()


def test_a_process_that_would_go_its_own_way_is_refused(cluster):
    strays = {
        "another ATHENA_SECRET_KEY": cluster.machine("key", ATHENA_SECRET_KEY="another"),
        "keep their files elsewhere": cluster.machine("files", ATHENA_FILES=""),
    }
    for cause, stray in strays.items():
        assert stray.launch("beat").process.wait(120) == 1
        assert cause in stray.log.read_text()


def test_a_file_written_by_one_worker_is_read_by_the_other_and_backed_up(cluster, model, tmp_path):
    """Last, since it stops everything."""
    api, writing = cluster.apis[0], calls("file_write", {"path": "notes/tide.md", "content": "At four."})
    model.will(writing, says("Noted."), calls("file_read", {"path": "notes/tide.md"}), says("Four."))
    api.say("files:ann", "Note it down")
    assert api.replies("files") == ["Noted."]
    [writer] = eventually(lambda: workers_of(cluster, api.turns("files:ann")))
    writer.stop()
    cluster.apis[1].say("files:ann", "When was it?")
    assert api.replies("files") == ["Four."]
    assert model.tool_results()[0]["content"] == "At four."
    assert [each for each in cluster.everyone if list(each.home.rglob("tide.md"))] == []

    cluster.desk.output("backup", backup := tmp_path / "backup.zip")
    assert zipfile.ZipFile(backup).read("home/workspaces/marit/notes/tide.md") == b"At four."
    assert "Still running: 2 web, 1 turns" in cluster.desk.run("restore", backup, "--yes").stderr

    model.will(says("Too late.", gate=(gate := threading.Event())))
    api.say("files:ann", "Take your time")
    eventually(lambda: not model.script)
    for each in cluster.everyone:
        each.process.send_signal(signal.SIGTERM)
    assert [each.process.wait(40) for each in cluster.everyone] == [0] * len(ROLES)
    gate.set()
    assert sum("with work cut off" in each.lines()[-1]["message"] for each in cluster.workers) == 1

    cluster.bucket.write("workspaces/marit/notes/tide.md", b"Changed")
    cluster.bucket.write("workspaces/marit/later.md", b"")
    cluster.desk.output("restore", backup, "--yes")
    restored = {name: cluster.bucket.read(name) for name in cluster.bucket.walk("workspaces")}
    assert restored == {"workspaces/marit/notes/tide.md": b"At four."}
    assert "in order" in cluster.desk.output("validate")
