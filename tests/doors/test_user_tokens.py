"""A token for one user, which a browser may hold."""

import asyncio
import json

import pytest
from django.test import Client

from athena.core.database import in_database
from athena.upkeep import persona_files
from channels_app import tokens
from channels_app.models import Attachment, Message, Token, UserToken
from tests.api.test_limits import allowed, clock  # noqa: F401
from tests.console.conftest import signed_in
from tests.doors.test_sockets import opened, replay
from tests.support.chat import Chat

ROUTE = "/api/v1/user-tokens/"
threaded = pytest.mark.django_db(transaction=True)


@pytest.fixture
def token_for(persona, client_for):
    front_end = client_for("web", scope="client")
    return lambda user, **wish: front_end.post(ROUTE, {"user": user} | wish).json()["token"]


def holder(token):
    return Client(headers={"Authorization": f"Bearer {token}"})


@threaded
def test_it_opens_only_that_users_private_chats(persona, token_for):
    persona_files.create(slug="twin", files={"soul.md": "I am her twin."}, author="tests")
    for chat, kind, senders in [
        ("ann", "private", ["ann"]),
        ("second", "private", ["ann"]),
        ("bob", "private", ["bob"]),
        ("cat", "private", ["bob"]),
        ("both", "private", ["ann", "bob"]),
        ("room", "group", ["ann"]),
    ]:
        for sender in senders:
            picture = Attachment(kind="image", content=chat.encode(), media_type="image/png")
            Chat(persona, f"client.web:{chat}", kind).post("A secret", by=sender, attachments=[picture])
    anns, cats, for_iris = token_for("ann"), token_for("cat"), token_for("ann", persona="iris")
    chats = ["iris/ann/?", "iris/second/?", "twin/ann/?", "iris/bob/?", "iris/client.web:bob/?", "iris/both/?"]
    chats += ["iris/room/?", "iris/unused/?", "iris/cat/?", "twin/ann/?kind=group&"]

    async def opens(token, paths):
        found = []
        for path in paths:
            async with opened(f"/ws/{path}after=0&token={token}", {}) as socket:
                found += [path.removeprefix("chat/")] * bool(socket)
        return found

    assert asyncio.run(opens(anns, ["events/?", *(f"chat/{each}" for each in chats)])) == chats[:3]
    assert asyncio.run(opens(cats, ["chat/iris/cat/?"])) == asyncio.run(opens(for_iris, ["chat/twin/ann/?"])) == []
    fetched = (holder(anns).get(f"/api/v1/attachments/{each.pk}/") for each in Attachment.objects.all())
    assert [each.content for each in fetched if each.status_code == 200] == [b"ann", b"second"]
    for token, user in ((anns, "bob"), (cats, "")):
        request = {"model": "iris", "user": user, "messages": [{"role": "user", "content": "hi"}]}
        assert holder(token).post("/v1/chat/completions", request, "application/json").status_code == 403


@threaded
def test_it_speaks_only_as_its_user_and_its_socket_closes_when_it_expires(token_for):
    token = token_for("ann", seconds=3)

    async def talk():
        async with opened(f"/ws/chat/iris/ann/?token={token}", {}) as socket:
            await replay(socket)
            for frame in ({"text": "as Bob", "sender": {"id": "bob"}}, {"text": "as Ann"}):
                await socket.send_input({"type": "websocket.receive", "text": json.dumps(frame)})
            frames = []
            while "text" in (event := await socket.receive_output(20)):
                frames.append(json.loads(event["text"]))
            return frames[0]["error"]["message"], event["code"]

    assert asyncio.run(talk()) == ("This token speaks only as 'ann'.", 4001)
    assert list(Message.objects.values_list("text", "sender__external_id")) == [("as Ann", "ann")]
    assert holder(token).get("/v1/models").status_code == 401
    token_for("bob")
    assert UserToken.objects.get().user == "bob"


@threaded
def test_it_dies_with_its_maker(persona, token_for):
    token, console = token_for("ann"), signed_in()

    async def listen():
        async with opened(f"/ws/chat/iris/ann/?token={token}", {}) as socket:
            await replay(socket)
            maker = await in_database(Token.objects.get)()
            await in_database(console.post)(f"/admin/channels_app/token/{maker.pk}/delete/", {"post": "yes"})
            await in_database(Chat(persona, "client.web:ann", "private").post)("A secret")
            return await socket.receive_output(20)

    assert (asyncio.run(listen()), tokens.access_for(token)) == ({"type": "websocket.close"}, None)


def test_only_a_front_end_makes_one_and_for_no_more_than_it_has_itself(persona, token_for, client_for):
    wish, hers = {"user": "ann"}, client_for("app", scope="client", persona=persona)
    assert holder(token_for("ann")).post(ROUTE, wish, "application/json").status_code == 403
    assert [client_for(scope=each).post(ROUTE, wish).status_code for each in ("adapter", "operator")] == [403, 403]
    beyond = [{"persona": "twin"}, {"seconds": 24 * 3600 + 1}, {"user": " "}]
    assert [hers.post(ROUTE, wish | each).status_code for each in beyond] == [403, 400, 400]
    assert tokens.access_for(hers.post(ROUTE, wish).json()["token"]).persona == persona


def test_one_user_does_not_use_up_the_calls_of_another(token_for, clock):  # noqa: F811
    assert [allowed(tokens.access_for(token_for(each)), 2000) for each in ("ann", "bob")] == [
        pytest.approx(1000, abs=1)
    ] * 2
