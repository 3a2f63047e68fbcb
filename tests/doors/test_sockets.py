"""Every socket, with every kind of caller, through the whole ASGI application."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest
from asgiref.testing import ApplicationCommunicator
from django.conf import settings

from athena.api.sockets.urls import socket_urlpatterns
from athena.asgi import application
from athena.core.database import in_database
from athena.upkeep import persona_files
from channels_app import live, tokens
from channels_app.connections import services
from channels_app.models import Token
from tests.console.conftest import signed_in

pytestmark = pytest.mark.django_db(transaction=True)


@asynccontextmanager
async def opened(path, headers):
    """Yields the socket, or None if it is refused."""
    path, _, query = path.partition("?")
    fields = [(name.encode(), value.encode()) for name, value in ({"host": "localhost"} | headers).items()]
    scope = {"type": "websocket", "path": path, "query_string": query.encode(), "headers": fields, "subprotocols": []}
    socket = ApplicationCommunicator(application, scope)
    await socket.send_input({"type": "websocket.connect"})
    try:
        yield socket if (await socket.receive_output(40))["type"] == "websocket.accept" else None
    finally:
        await socket.send_input({"type": "websocket.disconnect", "code": 1000})
        await socket.wait(40)


async def replay(socket):
    frames = []
    while (frame := json.loads((await socket.receive_output(40))["text"]))["type"] != "ready":
        frames.append(frame)
    return json.dumps(frames)


def bearer(name="tests", **fields):
    return {"authorization": f"Bearer {tokens.issue(Token(name=name, **fields))}"}


def browser(*, read_only=False, origin="http://localhost"):
    session = signed_in(read_only=read_only).cookies[settings.SESSION_COOKIE_NAME]
    return {"cookie": f"{session.key}={session.value}", "origin": origin}


def test_each_socket_opens_for_its_own_callers_and_shows_her_chat_to_no_other(persona, private):
    private.say("A secret")
    twin = persona_files.create(slug="twin", files={"soul.md": "I am her twin."}, author="tests")
    bridge, twins_bridge = (services.connect(each, "onebot11") for each in (persona, twin))
    callers = {
        "nobody": {},
        "a guess": {"authorization": "Bearer ath_guess"},
        "operator": bearer(scope="operator"),
        "her operator": bearer(scope="operator", persona=persona),
        "twin's operator": bearer(scope="operator", persona=twin),
        "adapter": bearer("qq"),
        "another platform's adapter": bearer("telegram"),
        "twin's adapter": bearer("qq", persona=twin),
        "client": bearer("qq", scope="client"),
        "twin's client": bearer("qq", scope="client", persona=twin),
        "console": browser(),
        "read-only console": browser(read_only=True),
        "console, from another site": browser(origin="http://elsewhere.invalid"),
        "bridge": {"authorization": f"Bearer {services.all_settings(bridge)['token']}"},
        "twin's bridge": {"authorization": f"Bearer {services.all_settings(twins_bridge)['token']}"},
    }
    operators = {"operator", "her operator", "console"}
    # Who is shown her chat, and who is let in and shown nothing of it.
    expected = {
        "/ws/chat/iris/qq:ann/?after=0": (operators | {"adapter"}, {"client"}),
        "/ws/events/?after=0": (operators | {"read-only console"}, {"twin's operator"}),
        f"/ws/connect/{bridge.pk}/": (set(), {"bridge"}),
        "/ws/anything-else/": (set(), set()),
    }
    walked = [next(each for each in socket_urlpatterns if each.resolve(path[1:].split("?")[0])) for path in expected]
    assert walked == socket_urlpatterns, "A socket is missing from this walk."

    async def walk(path):
        shown, let_in = set(), set()
        for name, headers in callers.items():
            async with opened(path, headers) as socket:
                if socket:
                    (shown if "after" in path and "A secret" in await replay(socket) else let_in).add(name)
        return shown, let_in

    async def walk_all():
        return {path: await walk(path) for path in expected}

    assert asyncio.run(walk_all()) == expected


def test_a_revoked_token_is_not_shown_what_she_then_writes(private):
    private.say("Hello")
    headers, channel = bearer("qq"), private.channel

    async def listen():
        async with opened("/ws/chat/iris/qq:ann/", headers) as socket:
            await replay(socket)
            await in_database(Token.objects.all().delete)()
            live.show(channel, {"type": "typing", "on": True})
            live.show(channel, {"type": "draft", "text": "A secret"})
            return await socket.receive_output(40), await socket.receive_nothing()

    assert asyncio.run(listen()) == ({"type": "websocket.close"}, True)
