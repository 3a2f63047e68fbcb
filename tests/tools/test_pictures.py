import base64
import hashlib
import json
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from athena.llm.models import ModelCall
from athena.mind.models import Turn
from athena.mind.turn import runner
from athena.tools import jobs
from athena.tools.models import Work
from athena.tools.pictures import appearance, comfyui, generation, stickers
from athena.tools.services import catalogue
from channels_app.models import Attachment, Channel, Message
from memory.forgetting.service import forget_messages
from tests.support.pictures import picture_of
from tests.support.serving import serving
from tests.tools.conftest import offered

MADE, CLIP = picture_of("green"), b"\0\0\0\x18ftypmp42" + bytes(50)
IMAGES = (200, {}, {"data": [{"b64_json": base64.b64encode(MADE).decode()}]})
WORKFLOW = {
    "1": {"class_type": "Text", "inputs": {"text": "film, {{prompt}}", "seed": "{{seed}}"}},
    "2": {"class_type": "LoadImage", "inputs": {"image": "{{reference}}", "clip": ["1", 0]}},
}


@pytest.mark.parametrize(("meaning", "expected"), [("the sleepy one", 0), ("愤怒的鹅", 1), ("congratulations!", 2)])
def test_a_sticker_is_picked_by_meaning(real_embedder, persona, use_on_socket, meaning, expected):
    library = ["a sleepy cat, yawning", "a furious goose", "撒花庆祝的小狗"]
    for colour, description in zip(("red", "green", "blue"), library, strict=True):
        stickers.add(persona, picture_of(colour), description)
    use_on_socket("send_sticker", {"meaning": meaning})
    assert list(Attachment.objects.values_list("kind", "note")) == [("sticker", library[expected])]


def test_nothing_is_offered_by_default(use_on_socket, model):
    use_on_socket("file_read", {"path": "."})
    assert not {"send_sticker", "persona_media", "persona_voice"} & set(offered(model))


def test_a_picture_of_her_is_made_later_and_sent_under_a_receipt_of_its_own(persona, use_on_socket, model, api, group):
    appearance.revise(persona, description="Red braids.", reference=picture_of("red"), author="op")
    with serving(lambda request: IMAGES) as service:
        catalogue.save("image", base_url=service.url, is_enabled=True, price=0.04)
        assert api.post("/api/v1/services/image/test/").status_code == 204
        (card,) = use_on_socket("persona_media", {"action": "image", "prompt": "At the hive", "shows_you": True})[
            "works"
        ]
        assert (card["state"], [each.path for each in service.seen]) == ("queued", ["/models"])
        assert offered(model)["persona_media"]["parameters"]["properties"]["action"]["enum"] == [
            "image",
            "status",
            "send",
        ]
        for _ in range(2):
            generation.run(card["id"])
    (made,) = service.seen[1:]
    assert made.path == "/images/edits"
    assert all(part in made.body for part in (b"At the hive", b"Red braids.", b"\xff\xd8"))
    shown = api.get(f"/api/v1/works/{card['id']}/").json()
    assert (shown["state"], shown["sha256"], shown["deliveries"]) == ("done", hashlib.sha256(MADE).hexdigest(), [])
    assert ModelCall.objects.get(task="image").cost == 0.04

    runner.run_lane(persona.pk, Channel.objects.get().pk)
    assert "that you asked for has ended: done" in model.text_of()
    use_on_socket("persona_media", {"action": "send", "id": card["id"]})
    assert bytes(Work.objects.get().deliveries.get().message.attachments.get().content) == MADE
    group.post("hello")
    assert api.post(f"/api/v1/works/{card['id']}/send/", {"channel": "qq:garden"}).status_code == 409


@pytest.mark.parametrize("listed_in", ["images", "data"], ids=["SiliconFlow", "Volcengine"])
def test_a_provider_with_no_route_for_edits_gets_her_picture_in_the_body(persona, use_on_socket, listed_in):
    def answer(request):
        return {
            "/images/generations": (200, {}, {listed_in: [{"url": f"{service.url}/made.png"}]}),
            "/made.png": (200, {}, MADE),
        }.get(request.path, (404, {}, b"404 page not found"))

    look = appearance.revise(persona, description="Red braids.", reference=picture_of("red"), author="op")
    with serving(answer) as service:
        catalogue.save("image", base_url=service.url, is_enabled=True, price=1)
        use_on_socket("persona_media", {"action": "image", "prompt": "At the hive", "shows_you": True})
        generation.run(Work.objects.get().pk)
    assert bytes(Work.objects.get().content) == MADE
    sent = json.loads(service.seen[1].body)
    assert sent["image"] == f"data:image/jpeg;base64,{base64.b64encode(look.reference).decode()}"
    assert ModelCall.objects.get(task="image").cost == 1


@pytest.mark.parametrize(
    ("base_url", "expected"),
    [("https://api.openai.com/v1", "gpt-image-2"), ("https://relay.example/v1", "gpt-image-1")],
)
def test_a_stored_service_leaves_the_model_that_openai_shut_down(db, base_url, expected):
    catalogue.save("image", base_url=base_url, model="gpt-image-1")
    import_module("athena.tools.migrations.0003_image_model").replace_the_shut_down_model(apps, None)
    assert catalogue.stored("image").model == expected


@pytest.mark.parametrize(
    ("answer", "state"), [(None, "unknown"), ((504, {}, b""), "unknown"), ((400, {}, b"no"), "failed")]
)
def test_an_unknown_outcome_is_never_paid_for_twice(use_on_socket, answer, state):
    with serving(lambda request: answer) as service:
        catalogue.save("image", base_url=service.url, is_enabled=True, price=1)
        for _ in range(2):
            generation.run(use_on_socket("persona_media", {"action": "image", "prompt": "A hive"})["works"][0]["id"])
            jobs.sweep()
    assert list(Work.objects.values_list("state", flat=True)) == [state] * len(service.seen)
    assert [each.cost for each in ModelCall.objects.filter(task="image")] == ([1] if state == "unknown" else [0, 0])


@pytest.mark.parametrize("is_remembered", [True, False])
def test_a_video_that_outlives_its_worker_is_asked_after_and_not_ordered_again(
    persona, api, monkeypatch, is_remembered
):
    def answer(request):
        file = {"filename": "a.mp4", "subfolder": "", "type": "output"}
        entry = {"outputs": {"9": {"gifs": [file]}}, "status": {"status_str": "success", "completed": True}}
        return (
            200,
            {},
            {
                "/object_info": {"Text": {}},
                "/upload/image": {"name": "her.jpg"},
                "/prompt": {"prompt_id": "t1", "number": 1, "node_errors": {}},
                "/queue": {"queue_running": [] if crashes else [[1, "t1"]], "queue_pending": []},
                "/history/t1": {"t1": entry} if crashes and is_remembered else {},
                "/view": CLIP,
            }[request.path.partition("?")[0]],
        )

    def crash(seconds):
        crashes.append(seconds)
        raise KeyboardInterrupt

    crashes = []
    monkeypatch.setattr(comfyui, "time", type("Clock", (), {"monotonic": comfyui.time.monotonic, "sleep": crash}))
    appearance.revise(persona, description="Red braids.", reference=picture_of("red"), author="op")
    with serving(answer) as service:
        catalogue.save("video", base_url=service.url, workflow=WORKFLOW, is_enabled=True)
        assert "LoadImage" in api.post("/api/v1/services/video/test/").json()["error"]["message"]
        wish = {"persona": "iris", "kind": "video", "prompt": '", "{{seed}}', "shows_her": True}
        pk = api.post("/api/v1/works/", wish).json()["id"]
        with pytest.raises(KeyboardInterrupt):
            generation.run(pk)
        Work.objects.update(expires_at=timezone.now() - timedelta(hours=1))
        jobs.sweep()
        generation.run(pk)
    (graph,) = (json.loads(each.body)["prompt"] for each in service.seen if each.path == "/prompt")
    assert graph["1"]["inputs"]["text"].startswith('film, ", "{{seed}}\n')
    assert (type(graph["1"]["inputs"]["seed"]), graph["2"]["inputs"]) == (int, {"image": "her.jpg", "clip": ["1", 0]})
    assert (Work.objects.get().state, Work.objects.get().media_type) == (
        ("done", "video/mp4") if is_remembered else ("unknown", "")
    )


def test_her_appearance_is_locked_versioned_and_in_her_prompt(persona, use_on_socket, configure, model, api):
    catalogue.save("image", is_enabled=True, base_url="http://127.0.0.1:9")
    first = api.post("/api/v1/appearances/", {"persona": "iris", "description": "Red braids."}).json()
    change = {"action": "set_appearance", "prompt": "Bald."}
    assert "locked" in use_on_socket("persona_media", change)["internal_message"]
    configure(appearance_is_locked=False)
    assert use_on_socket("persona_media", change)["error_code"] == "UNAUTHORIZED"
    api.post("/api/v1/appearances/", {"persona": "iris", "description": "A veil."})
    assert api.post(f"/api/v1/appearances/{first['id']}/restore/").json()["number"] == 3
    use_on_socket("file_read", {"path": "."})
    assert "# How you look\nRed braids." in model.requests[-1]["messages"][0]["content"]


def test_a_forgetting_takes_the_work_its_copies_and_the_looks_that_she_chose(persona, use_on_socket, api):
    catalogue.save("image", is_enabled=True, base_url="http://127.0.0.1:9")
    pk = use_on_socket("persona_media", {"action": "image", "prompt": "Ann's scan"})["works"][0]["id"]
    Work.objects.update(state="done", content=MADE, media_type="image/png")
    assert api.post(f"/api/v1/works/{pk}/send/", {"channel": "web:ann"}).status_code == 202
    appearance.revise(persona, description="Braids.", author="op")
    appearance.revise(persona, description="A tattoo for Ann.", author="herself", turn=Turn.objects.get())
    forget_messages(persona.pk, {Message.objects.get(text="Iris, please.").pk})
    assert (Work.objects.count(), Attachment.objects.count(), persona.appearances.get().description) == (
        0,
        0,
        "Braids.",
    )
