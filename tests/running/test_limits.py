"""What is too large is refused before it is held: the real web process, with a cap on its memory."""

import json
import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx2
import psutil
import pytest
from websockets.exceptions import ConnectionClosed

from tests.running.test_sockets import frames_until, open_chat
from tests.support.installation import eventually

MIB = 1 << 20
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def client_token(server):
    return server.output("token", "flood", "--scope", "client").split()[-1]


@pytest.fixture
def growth(server):
    """Caps the web process at 512 MiB more than it has, thread stacks included. Tells how far its peak has risen."""
    web = server.child("web")
    if not hasattr(web, "rlimit"):
        pytest.skip("only Linux can cap another process")

    def status(name):
        return int(re.search(rf"{name}:\s+(\d+)", Path(f"/proc/{web.pid}/status").read_text())[1]) << 10

    Path(f"/proc/{web.pid}/clear_refs").write_text("5")  # forgets the peak so far
    before, uncapped = status("VmRSS"), web.rlimit(psutil.RLIMIT_DATA)
    web.rlimit(psutil.RLIMIT_DATA, (status("VmData") + 512 * MIB, uncapped[1]))
    yield lambda: (status("VmHWM") - before) / MIB
    web.rlimit(psutil.RLIMIT_DATA, uncapped)
    assert server.child("web") == web


def begin(server, path, *headers):
    caller = socket.create_connection(("127.0.0.1", int(server.port)), timeout=40)
    caller.sendall("\r\n".join([f"POST {path} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode())
    return caller


@pytest.mark.parametrize(
    ("path", "limit"), [("/api/v1/messages/", 1), ("/api/v1/history/", 16), ("/v1/chat/completions", 16)]
)
@pytest.mark.parametrize("headers", [(), ("Expect: 100-continue",)])
def test_a_body_that_would_be_too_large_is_refused_before_any_of_it_comes(server, path, limit, headers):
    with begin(server, path, f"Content-Length: {limit * MIB + 1}", *headers) as caller:
        head, _, body = caller.recv(4096).partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 413")
    error = json.loads(body)["error"]
    assert (error["message"], "param" in error) == (f"The body is over the limit of {limit} MiB.", "chat" in path)


def test_a_body_with_no_length_is_refused_as_it_passes_the_limit_and_the_rest_is_not_kept(server, growth):
    chunk = b"100000\r\n" + b" " * MIB + b"\r\n"
    with begin(server, "/api/v1/messages/", "Transfer-Encoding: chunked") as caller:
        caller.sendall(chunk * 2)
        assert caller.recv(4096).startswith(b"HTTP/1.1 413")
        with suppress(ConnectionError):
            for _ in range(100):
                caller.sendall(chunk)
    assert growth() < 30


def test_a_large_body_within_the_limit_arrives_whole_with_or_without_a_length(operator):
    lines = [{"id": str(n), "speaker": "ann", "time": "2024-05-01T12:00", "text": "x " * 40_000} for n in range(20)]
    body = json.dumps({"names": [], "messages": [*lines, {}]}).encode()
    for content in (body, iter([body[:MIB], body[MIB:]])):
        refused = operator.post("attention/replay/", content=content, headers=JSON).json()["error"]
        assert set(refused["fields"]) == {f"messages.20.{name}" for name in lines[0]}


@pytest.mark.heavy("it sends 500 MiB")
@pytest.mark.parametrize(
    ("path", "kind", "status"),
    [("/api/v1/history/", "application/json", 401), ("/admin/login/", "application/x-www-form-urlencoded", 403)],
)
def test_strangers_who_send_large_bodies_together_take_little_memory(server, growth, path, kind, status):
    body = b"a=1&" * (4 * MIB)

    def send(_):
        options = {"headers": {"Content-Type": kind}, "timeout": 120, "trust_env": False}
        return httpx2.post(server.url + path, content=body, **options).status_code

    with ThreadPoolExecutor(16) as callers:
        assert set(callers.map(send, range(16))) == {status}
    assert growth() < 60


@pytest.mark.parametrize(
    ("path", "item", "count", "cause"),
    [
        ("/api/v1/history/", b"[],", 5_000_000, "more than 1,000,000 values"),
        ("/api/v1/history/", b"{},", 99_999, "messages.0.id: This field is required."),
        ("/api/v1/history/", b"[", 900_000, "nested more than 32"),
        ("/v1/chat/completions", b"{},", 5_000_000, "more than 100,000 values"),
    ],
)
def test_json_that_would_swell_is_refused(server, operator, growth, path, item, count, cause):
    body = b'{"persona": "marit", "channel": "qq:1", "kind": "group", "messages": [' + item * count + b"{}]}"
    response = operator.post(server.url + path, content=body, headers=JSON)
    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]
    assert growth() < 90


def test_a_frame_that_would_be_too_large_closes_the_socket_by_its_header_alone(server, client_token):
    with open_chat(server, "big", client_token) as chat:
        frames_until(chat, type="ready")
        chat.socket.sendall(b"\x81\xff" + (MIB + 1).to_bytes(8) + b"mask")
        with pytest.raises(ConnectionClosed, match=r"4009.*over the limit of 1 MiB"):
            chat.recv(40)


def test_a_frame_that_would_swell_gets_an_error_and_the_socket_stays(server, client_token):
    with open_chat(server, "deep", client_token) as chat:
        for frame, cause in [("[" * 40 + "]" * 40, "nested more than 32"), ("[" + "[]," * 300_000, "100,000 values")]:
            chat.send(frame)
            assert cause in frames_until(chat, type="error")[-1]["error"]["message"]


@pytest.mark.heavy("it sends 200 MiB")
def test_frames_that_come_faster_than_they_are_read_wait_outside_and_none_is_lost(server, operator, growth):
    def flood():
        for number in range(200):
            chat.send(json.dumps({"id": str(number), "text": "x" * 1_000_000}))

    with open_chat(server, "web:flood", operator.token) as chat:
        threading.Thread(target=flood, daemon=True).start()
        assert [frames_until(chat, type="error")[-1]["id"] for _ in range(200)] == list(map(str, range(200)))
    assert growth() < 40


@pytest.mark.heavy("it spends a whole burst")
def test_a_client_that_floods_a_socket_is_slowed_and_others_are_not(server, operator):
    token = server.output("token", "hasty", "--scope", "client").split()[-1]
    with open_chat(server, "fast", token) as chat:

        def is_refused():
            for _ in range(200):
                chat.send('{"id": "again", "type": "none"}')
            errors = [frames_until(chat, type="error", id="again")[-1]["error"]["code"] for _ in range(200)]
            return "rate_limited" in errors

        eventually(is_refused, 120)
    assert operator.get("personas/").status_code == 200
