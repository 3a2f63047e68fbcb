"""The official client, against a real `athena serve`."""

import base64

import openai
import pytest

from tests.support.pictures import is_mostly, picture_of
from tests.support.scripted_model import calls, refuses, says

LONG = "One thing. " * 30 + "\n\nAnother."


@pytest.fixture(scope="module")
def client_for(server):
    def make(*arguments):
        return openai.OpenAI(base_url=f"{server.url}/v1", api_key=server.output("token", *arguments).split()[-1])

    return make


@pytest.fixture(scope="module")
def client(client_for):
    return client_for("tavern", "--scope", "client", "--persona", "marit")


def ask(client, user, *texts, **options):
    """The texts alternate, and the last is the user's."""
    turns = [
        {"role": ["user", "assistant"][(len(texts) - 1 - at) % 2], "content": text} for at, text in enumerate(texts)
    ]
    messages = [{"role": "system", "content": "You are a pirate."}, *turns]
    return client.chat.completions.create(model="marit", user=user, messages=messages, **options)


def stored(server, user):
    channel = "select id from channels_app_channel where platform = 'client.tavern' and external_id = %s"
    return [
        text
        for (text,) in server.query(
            f"select text from channels_app_message where channel_id = ({channel}) order by id", user
        )
    ]


def test_resent_history_is_stored_once_and_people_are_kept_apart(server, client, model):
    assert [each.id for each in client.models.list()] == ["marit"]
    model.will(says(f"<think>hm</think>{LONG}"), says("Two."), says("Again."))
    first = ask(client, "ann", "Welcome.", "My pin is 8841.")
    assert (first.choices[0].message.content, first.usage.total_tokens) == (LONG, 110)
    for expected in ("Two.", "Again."):  # the second time, as a Regenerate button asks
        assert ask(client, "ann", "Welcome.", "My pin is 8841.", LONG, "Well?").choices[0].message.content == expected
    assert stored(server, "ann") == ["Welcome.", "My pin is 8841.", LONG, "Well?", "Again."]
    assert "pirate" not in model.text_of()
    ask(client, "bob", "What is the pin?")
    assert "8841" not in model.text_of()


def test_her_speech_is_streamed_and_nothing_else(client, model):
    model.will(
        calls("file_read", {"path": "."}, beside="Let me look."), calls("send_message", {"text": LONG}, pause=0.03)
    )
    picture = {
        "type": "image_url",
        "image_url": {"url": f"data:image/png;base64,{base64.b64encode(picture_of('red')).decode()}"},
    }
    *chunks, last = ask(
        client, "cat", [{"type": "text", "text": "Look."}, picture], stream=True, stream_options={"include_usage": True}
    )
    pieces = [each.choices[0].delta.content or "" for each in chunks]
    assert ("".join(pieces), chunks[-1].choices[0].finish_reason, last.usage.total_tokens) == (LONG, "stop", 220)
    assert len(pieces) > 5
    assert is_mostly("red", model.pictures()[0])


def test_safety_and_failures(server, client, client_for, model):
    model.will(
        calls("file_delete", {"path": "a"}), says("No."), refuses(400, "account 5512 is not enough"), refuses(400, "no")
    )
    assert ask(client, "dan", "Delete it.").choices[0].message.content == "No."
    assert model.tool_results()[0]["error_code"] == "UNAUTHORIZED"
    with pytest.raises(openai.InternalServerError, match="She could not answer") as failure:
        ask(client, "dan", "Hello?")
    assert "account 5512" not in str(failure.value)
    with pytest.raises(openai.APIError, match="She could not answer"):
        list(ask(client, "dan", "Hello?", stream=True))
    assert stored(server, "dan") == ["Delete it.", "No.", "Hello?"]

    with pytest.raises(openai.PermissionDeniedError):
        client.chat.completions.create(model="wanzhao", messages=[{"role": "user", "content": "hi"}])
    with pytest.raises(openai.BadRequestError, match="no message with the role"):
        ask(client, "dan")
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").models.list()
    with pytest.raises(openai.PermissionDeniedError):
        client_for("some-adapter").models.list()


def test_users_of_one_front_end_share_nothing_whether_or_not_it_names_them(server, client, model):
    for anns, bobs in ([{"X-OpenWebUI-User-Id": each} for each in ("a1", "b2")], [{}, {}]):
        model.will(says("Hello."), says("Hello."), says("Noted."))
        ask(client, openai.omit, "hi", extra_headers=anns)
        list(ask(client, openai.omit, "hi", extra_headers=bobs, stream=True))
        ask(client, openai.omit, "hi", "Hello.", "My pin is 7730.", extra_headers=anns)
        ask(client, openai.omit, "hi", "Hello.", "What is my pin?", extra_headers=bobs)
        assert "7730" not in model.text_of()
    assert stored(server, "a1") == ["hi", "Hello.", "My pin is 7730.", "Noted."]
    assert server.query("select count(*) from channels_app_channel where external_id like 'conversation/%%'") == [(2,)]


def test_a_token_marked_as_one_persons_has_one_chat(server, client_for, model, console):
    mine = client_for("mine", "--scope", "client")
    console.goto(f"{server.url}/admin/channels_app/token/")
    console.get_by_role("link", name="mine").click()
    console.get_by_label("One person's").check()
    console.get_by_role("button", name="Save").click()
    console.wait_for_url("**/token/")
    ask(mine, openai.omit, "My pin is 6612.")
    ask(mine, openai.omit, "What is my pin?")
    assert "6612" in model.text_of()


def test_a_front_ends_request_for_a_title_is_not_said_to_her(server, client, model):
    chore = "### Task:\nGenerate a concise title.\n### Chat History:\n<chat_history>\nUSER: hi\n</chat_history>"
    model.will(says('{"title": "Greeting"}'), says("Streamed"))
    assert ask(client, "eve", chore).choices[0].message.content == '{"title": "Greeting"}'
    assert "".join(each.choices[0].delta.content or "" for each in ask(client, "eve", chore, stream=True)) == "Streamed"
    assert stored(server, "eve") == []
