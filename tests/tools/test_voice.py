import base64
import json
from importlib.util import find_spec

import pytest

from athena.llm.models import ModelCall
from athena.tools.services import catalogue
from channels_app.models import Attachment, Message, Person
from tests.support.serving import serving
from tests.tools.conftest import offered

SOUND = b"OggS" + bytes(100)


def post_voice(api, sound, **fields):
    message = {
        "persona": "iris",
        "channel": "qq:ann",
        "kind": "private",
        "id": "v",
        "sender": {"id": "ann"},
        "text": "",
    }
    return api.post(
        "/api/v1/messages/",
        message | fields | {"attachments": [{"kind": "voice", "content": base64.b64encode(sound).decode()}]},
    )


def test_she_speaks_in_the_voice_that_she_or_the_operator_chose(use_on_socket, private, model, configure):
    with serving(lambda request: (200, {}, SOUND)) as speech:
        catalogue.save("speech", base_url=speech.url, voices=["alloy", "nova"], is_enabled=True)
        assert (
            "only an owner" in use_on_socket("persona_voice", {"action": "choose", "voice": "nova"})["internal_message"]
        )
        Person.objects.update(role="owner")
        assert "alloy, nova" in use_on_socket("persona_voice", {"action": "choose", "voice": "x"})["internal_message"]
        use_on_socket("persona_voice", {"action": "choose", "voice": "nova"})
        configure(voice_is_locked=True)
        assert not use_on_socket("persona_voice", {"action": "choose", "voice": "alloy"})["success"]
        use_on_socket("persona_voice", {"text": "<think>hm</think>Good night."})
    (asked,) = (json.loads(each.body) for each in speech.seen)
    assert (asked["voice"], asked["input"]) == ("nova", "Good night.")
    sent = Attachment.objects.get()
    assert (bytes(sent.content), sent.media_type, sent.message.text) == (SOUND, "audio/ogg", "Good night.")
    private.say("hello")
    assert "persona_voice" not in offered(model)  # the outbox carries only text


def test_a_speech_service_that_fails_costs_a_tool_error_and_shows_no_key(use_on_socket):
    with serving(lambda request: (401, {}, b"bad key hunter2-secret")) as speech:
        catalogue.save("speech", base_url=speech.url, api_key="hunter2-secret", is_enabled=True)
        failed = use_on_socket("persona_voice", {"text": "Hello."})
    assert failed["internal_message"] == "The service answered 401: bad key [key]"


def test_a_voice_message_is_transcribed_once_and_only_when_she_reads_it(api, private, group, model):
    with serving(lambda request: (200, {}, {"text": "The queen is missing."})) as ears:
        catalogue.save("transcription", base_url=ears.url, is_enabled=True)
        post_voice(api, SOUND, channel="qq:garden", kind="group")
        group.work()
        assert ears.seen == []
        post_voice(api, SOUND)
        private.work()
        assert 'with a voice message: "The queen is missing."' in model.text_of().partition("just happened")[2]
        private.say("well?")
    assert [SOUND in each.body for each in ears.seen] == [True]
    found = api.post("/api/v1/recall/", {"persona": "iris", "channel": "qq:ann", "query": "queen"}).json()["results"]
    assert found[0]["sources"] == ["v"]
    assert "not a sound" in post_voice(api, b"<html>", id="w").json()["error"]["message"]


@pytest.mark.heavy("it needs requirements-voice.txt, and downloads a voice and Whisper")
def test_piper_speaks_a_sentence_and_whisper_hears_it(use_on_socket, api, private, model):
    assert find_spec("piper"), "Install requirements-voice.txt."
    catalogue.save("speech", provider="piper", is_enabled=True)
    catalogue.save("transcription", provider="whisper", model="openai/whisper-tiny", is_enabled=True)
    assert use_on_socket("persona_voice", {"text": "The garden is full of flowers this morning."})["success"]
    post_voice(api, api.get(f"/api/v1/attachments/{Attachment.objects.get().pk}/").content)
    private.work()
    assert "garden is full of flowers this morning" in Message.objects.get(external_id="v").text.lower()
    assert ModelCall.objects.filter(task__in=["speech", "transcription"], state="done").count() == 2
