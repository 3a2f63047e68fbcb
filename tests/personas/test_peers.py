"""Moving in from AstrBot and MaiBot. The files have their shape, with contents of our own."""

import json
import sqlite3

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from athena.llm import routing
from athena.llm.models import Endpoint
from athena.upkeep import persona_transfer
from personas.errors import AthenaError
from personas.formats import detection
from personas.models import Persona
from tests.console.conftest import signed_in, words_of
from tests.support.chat import Chat
from tests.support.scripted_model import says

KEY = "sk-from-the-peer"
BOT = """
[bot]
nickname = "阿禾"
alias_names = ["禾禾"]
[personality]
personality = "是一个爱种菜的研究生"
reply_style = "说话简短"
plan_style = "少插话"
"""
MODELS = f"""
[[api_providers]]
name = "Home"
base_url = "URL"
api_key = "{KEY}"
[[api_providers]]
name = "Google"
base_url = "https://generativelanguage.googleapis.com/v1beta"
api_key = "other"
[[models]]
name = "talker"
model_identifier = "big-1"
api_provider = "Home"
price_in = 2.0
[models.extra_params]
top_k = 5
[[models]]
name = "eyes"
model_identifier = "gemini-x"
api_provider = "Google"
[model_task_config.replyer]
model_list = ["talker"]
[model_task_config.vlm]
model_list = ["eyes"]
"""


@pytest.fixture
def astrbot(tmp_path, model):
    """As while it runs: the personas are still in the journal."""
    (data := tmp_path / "astrbot/data").mkdir(parents=True)
    config = {
        "provider_sources": [{"id": "home", "provider_type": "chat_completion", "key": [KEY], "api_base": model.url}],
        "provider": [{"id": f"home/{name}", "provider_source_id": "home", "model": name} for name in ("small", "big")],
        "agent_runner": {"config": {"model": {"provider_id": "home/big"}, "persona": {"persona_id": "阿禾"}}},
    }
    (data / "cmd_config.json").write_text(json.dumps(config), "utf-8-sig")
    database = sqlite3.connect(data / "data_v4.db", isolation_level=None)
    database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE personas (persona_id, system_prompt, begin_dialogs)")
    rows = [("Butler", "You are a butler.", None), ("阿禾", "你是阿禾，爱种菜。", '["在吗", "在浇水"]')]
    database.executemany("INSERT INTO personas VALUES (?, ?, ?)", rows)
    yield data
    database.close()


def answers(found, model):
    persona = persona_transfer.bring_in(found, slug="moved", author="test")
    model.will(says("来了"))
    return Chat(persona, "qq:ann", "private").say("你好") == ["来了"]


def test_astrbots_persona_answers_with_its_model(persona, astrbot, model):
    found = detection.read_path(astrbot.parent)
    shown = detection.preview(found)
    assert (shown["name"], shown["choices"], shown["models"]) == (
        "阿禾",
        ["Butler", "阿禾"],
        [f"reply: big at {model.url}"],
    )
    assert KEY not in json.dumps(shown)
    assert answers(found, model)
    assert all(each in model.text_of() for each in ("爱种菜", "在浇水"))
    profile = routing.profiles_for("consolidation", Persona.objects.get(slug="moved").pk)[0]
    assert (profile.model, profile.api_key) == ("big", KEY)


def test_another_of_astrbots_personas_is_picked_in_the_console(persona, astrbot):
    console = signed_in()
    chosen = [SimpleUploadedFile(each.name, each.read_bytes()) for each in astrbot.iterdir()]
    page = console.post("/admin/new/import/", {"chosen": chosen})
    assert "Show instead: Butler" in words_of(page)
    assert KEY not in page.text
    console.post("/admin/new/import/", {"upload": page.context["upload"], "pick": "Butler", "confirm": ""})
    assert Persona.objects.get(slug="butler").soul == "You are a butler.\n"
    assert not Endpoint.objects.filter(is_default=True, model="big").exists()


def test_astrbot_3_keeps_everything_in_its_config():
    provider = {"id": "ds", "key": ["$KEY"], "api_base": "https://api.anthropic.com", "model_config": {"model": "m"}}
    config = {"persona": [{"name": "Cat", "prompt": "You are a cat."}], "provider": [provider]}
    found = detection.read_upload([("cmd_config.json", json.dumps(config).encode())])
    assert (found.name, found.providers["reply"].api_key) == ("Cat", "")
    assert detection.models_of(found) == ["reply: m at https://api.anthropic.com/v1"]


def test_maibots_persona_answers_with_its_model_and_a_second_import_adds_no_endpoint(persona, model):
    files = [
        ("bot_config.toml", BOT.encode("gb18030")),
        ("model_config.toml", MODELS.replace("URL", model.url).encode()),
    ]
    found = detection.read_upload(files)
    assert (detection.preview(found)["names"], found.unused[0]) == (["阿禾", "禾禾"], "plan_style")
    assert answers(found, model)
    assert all(each in model.text_of() for each in ("我是一个爱种菜的研究生", "说话简短"))
    persona_transfer.bring_in(found, slug="again", author="test")
    assert list(Endpoint.objects.values_list("name", "base_url", "input_price", "extra_body")) == [
        ("eyes", "https://generativelanguage.googleapis.com/v1beta/openai", 0, {}),
        ("talker", model.url, 2, {"top_k": 5}),
    ]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"cmd_config.json": "{}"}, "holds no persona. Give cmd_config.json, data_v4.db"),
        ({"data_v4.db": "not a database" * 20}, "data_v4.db.*cannot be read"),
        ({"bot_config.toml": "[bot"}, "not valid TOML"),
        ({"bot_config.toml": "[bot]"}, "has no `nickname`"),
        ({"model_config.toml": MODELS}, "holds only models"),
        ({"bot_config.toml": BOT, "model_config.toml": MODELS.replace('["eyes"]', '["ears"]')}, "names the model ears"),
        ({"bot_config.toml": BOT, "model_config.toml": MODELS}, "talker: Give an http"),
    ],
)
def test_what_cannot_be_used_is_refused_with_its_cause(db, files, cause):
    def bring():
        found = detection.read_upload([(name, text.encode()) for name, text in files.items()])
        persona_transfer.bring_in(found, slug="moved", author="test")

    with pytest.raises(AthenaError, match=cause):
        bring()
    assert not Persona.objects.filter(slug="moved").exists()


def test_a_name_whose_accents_are_stored_apart_keeps_them_in_its_first_word():
    found = detection.read_upload([("bot_config.toml", BOT.replace("阿禾", "Zoe\u0308 Lang").encode())])
    assert "Zo\u00eb" in detection.preview(found)["names"]


def test_a_whatsapp_export_does_not_become_a_soul():
    chat = b"13/02/2024, 09:15 - Ann: Morning\n13/02/2024, 09:16 - Bo: Hello\n"
    with pytest.raises(detection.IsHistory):
        detection.read_upload([("WhatsApp Chat with Bo.txt", chat)])
