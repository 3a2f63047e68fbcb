import socket

import pytest

from athena.llm import local
from athena.llm.models import Lesson
from tests.console.conftest import HER, signed_in, words_of
from tests.support.model_servers import LMStudio, Ollama
from tests.support.scripted_model import refuses
from tests.support.serving import serving

MODELS = "/admin/personas/endpoint/"


@pytest.fixture
def forget_url(private, model):
    model.will(refuses(400, "<b>gemma</b> does not support tools"))
    private.say("Hello")
    return f"/admin/lessons/{Lesson.objects.get().pk}/forget/"


def test_a_lost_ability_is_shown_with_its_reason_until_it_is_forgotten(console, private, model, forget_url):
    for page in (HER, MODELS):
        words = words_of(console.get(page))
        assert ("It refused tools" in words, "<b>gemma</b> does not support tools" in words) == (True, True)
    assert "Forgotten." in words_of(console.post(forget_url, follow=True))
    assert "It refused tools" not in words_of(console.get(HER)) + words_of(console.get(MODELS))
    private.say("Again")
    assert "tools" in model.requests[-1]


def test_a_read_only_operator_sees_a_lesson_and_cannot_forget_it(forget_url):
    reader = signed_in(read_only=True)
    words = words_of(reader.get(MODELS))
    assert ("It refused tools" in words, "Forget this" in words) == (True, False)
    assert (reader.post(forget_url).status_code, Lesson.objects.count()) == (403, 1)


def test_the_guide_offers_the_chat_models_of_ollama_and_lm_studio_and_no_other_server(console, model, monkeypatch):
    with serving(Ollama()) as ollama, serving(LMStudio()) as lm_studio, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        roots = [f"http://127.0.0.1:{closed.getsockname()[1]}", ollama.url, lm_studio.url]
        monkeypatch.setenv("ATHENA_MODEL_SERVERS", " ".join([*(f"{root}/v1" for root in roots), model.url]))
        words = words_of(console.get("/admin/start/nearby/"))
    offer = "is running on this machine. Choose one of its models. It needs no key."
    assert words == f"Ollama {offer} qwen3:8b LM Studio {offer} gemma-3-4b-it"


def test_the_guide_says_what_the_local_model_would_take(console):
    local.report(local.Status("idle", "It is a download of 2 GB."))
    assert "It is a download of 2 GB." in words_of(console.get("/admin/start/"))


def test_the_test_button_reports_a_smaller_window(console):
    with serving(LMStudio(loaded_window=4096)) as server:
        finding = console.post("/admin/test-endpoint/", {"base_url": f"{server.url}/v1", "model": "gemma-3-4b-it"})
    assert "It works." in words_of(finding)
    assert "The server holds 4096 tokens" in words_of(finding)
