import re
import socket

import pytest

from athena.core.encryption import decrypt
from athena.llm import routing
from athena.llm.models import Endpoint, ModelCall, Route
from channels_app import tokens
from tests.console.conftest import HER, words_of
from tests.support.scripted_model import Answer, refuses, says


def tried(console, address, **fields):
    return words_of(console.post("/admin/test-endpoint/", {"base_url": address, "model": "scripted"} | fields))


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ([says("OK")], "It works."),
        ([refuses(400, "this model does not support tools"), says("OK")], "It cannot call tools"),
        ([refuses(401, "bad key sk-typed-just-now")], "The API key was refused."),
        ([refuses(402, "Insufficient Balance")], "no credit left"),
        ([refuses(429, "insufficient_quota")], "no credit left"),
        ([refuses(429, "slow down")], "limiting requests"),
        ([refuses(404, "The model `x` does not exist")], "no model of that name"),
        ([refuses(404, "Not found")], "no OpenAI-compatible API"),
        ([Answer(body=["a home page"])], "no OpenAI-compatible API"),
        ([refuses(503, "overloaded")], "a fault of its own"),
        ([says("O", "K", pause=0.7)], "did not answer in time"),
    ],
)
def test_the_test_button_names_the_cause(console, model, answers, cause):
    model.will(*answers)
    finding = tried(console, model.url, api_key="sk-typed-just-now", timeout_seconds=1)
    assert cause in finding
    assert "sk-typed" not in finding
    assert len(model.requests) == ModelCall.objects.filter(task="test").count() == len(answers)
    assert not Endpoint.objects.exists()


def test_it_tells_a_closed_port_from_a_wrong_scheme_and_lists_models(console, model):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "Nothing answers" in tried(console, f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
    assert "secure connection" in tried(console, model.url.replace("http", "https"))
    assert re.search("choose a model.* scripted", tried(console, model.url, model=""))
    assert "Give an http(s) address" in tried(console, "api.example")
    assert model.requests == []


def test_a_stored_key_is_kept_never_shown_and_never_sent_to_another_host(console, endpoint, model):
    assert "It works" in tried(console, model.url, endpoint=endpoint.pk)
    elsewhere = model.url.replace("127.0.0.1", "localhost")
    assert "for another host" in tried(console, elsewhere, endpoint=endpoint.pk)
    assert model.keys == ["Bearer hunter2-very-secret"]

    page = f"/admin/personas/endpoint/{endpoint.pk}/change/"
    fields = {name: value for name, value in vars(endpoint).items() if value}
    assert (
        "for another host"
        in console.post(page, fields | {"base_url": elsewhere, "input_price": 0, "output_price": 0}).text
    )
    assert console.post(page, fields | {"model": "newer", "input_price": 0, "output_price": 0}).status_code == 302
    endpoint.refresh_from_db()
    assert (endpoint.model, decrypt(endpoint.encrypted_key)) == ("newer", "hunter2-very-secret")


def test_a_token_is_shown_once_and_works(console):
    shown = console.post("/admin/channels_app/token/add/", {"name": "bridge", "scope": "adapter"}).text
    secret = re.search(r"ath_[\w-]+", shown)[0]
    assert tokens.access_for(secret).platform == "bridge"
    assert secret not in console.get("/admin/channels_app/token/").text


def test_a_channels_dial_privacy_and_clock_are_set(console, group):
    group.post("hello")
    page, chosen = (
        f"{HER}channels/{group.channel.pk}/",
        {"dial": "addressed", "privacy": "open", "time_zone": "Asia/Shanghai"},
    )
    assert "not a time zone" in console.post(page, chosen | {"time_zone": "Mars"}).text
    console.post(page, chosen)
    assert chosen.items() <= vars(group.channel).items()


def test_a_role_is_given_before_she_meets_them(console, group):
    assert "Must be platform:id" in console.post(f"{HER}roles/", {"identity": "ann", "role": "owner"}).text
    console.post(f"{HER}roles/", {"identity": "qq:ann", "role": "owner"})
    assert group.post("hello").sender.person.role == "owner"


def test_a_form_that_was_opened_earlier_does_not_reopen_a_group(console, group):
    group.post("hello")
    as_opened = {"dial": "sociable", "privacy": "open"}
    initial = {f"initial-{name}": value for name, value in as_opened.items()}
    console.post(f"{HER}channels/{group.channel.pk}/", as_opened | initial | {"time_zone": "Europe/Oslo"})
    assert (group.channel.privacy, group.channel.time_zone) == ("members", "Europe/Oslo")


@pytest.mark.parametrize("written", ['{"a": NaN}', '{"a": "\\u0000"}', "[1]"])
def test_extra_parameters_that_cannot_be_stored_are_refused(console, model, written):
    assert tried(console, model.url, extra_body=written).startswith("Extra parameters:")


def test_the_guide_keeps_a_model_that_was_filled_in_before_the_persona(console, model):
    her = {"step": "persona", "new-name": "Wren", "new-starter": "tutor", "new-language": "en"}
    assert (
        console.post("/admin/start/", her | {"base_url": model.url, "model": "x"})["Location"] == "/admin/p/wren/chat/"
    )
    assert Endpoint.objects.get().is_default


def test_an_endpoint_cannot_be_its_own_fallback(console, api, endpoint, persona):
    form = {"task": "reply", "endpoint": endpoint.pk, "fallback": endpoint.pk}
    assert "cannot be its own fallback" in words_of(console.post("/admin/personas/route/add/", form))
    refused = api.post("/api/v1/routes/", {"task": "reply", "endpoint": "main", "fallback": "main"})
    assert (list(refused.json()["error"]["fields"]), Route.objects.count()) == (["fallback"], 0)
    assert console.post("/admin/personas/route/add/", form | {"fallback": ""}).status_code == 302
    Route.objects.update(fallback=endpoint)  # as an earlier release allowed
    assert len(routing.profiles_for("reply", persona.pk)) == 1
