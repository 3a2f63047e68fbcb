import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from personas.formats.plain_names import plain_names
from personas.models import Persona
from tests.console.conftest import signed_in, words_of
from tests.support.chat import Chat


@pytest.mark.parametrize(
    ("name", "plain"),
    [
        ("Marit Holm", ["Marit Holm", "Marit"]),
        ("Dr. Elara Voss", ["Elara Voss", "Elara"]),
        ("Captain Mira Holt (OC)", ["Mira Holt", "Mira"]),
        ("Seraphina, Guardian of the Forest", ["Seraphina"]),
        ("Nyx the Unseen", ["Nyx"]),
        ("Your Roommate - Mia", ["Mia"]),
        ("✨Luna✨ v2.1", ["Luna"]),
        ('Elizabeth "Liz" Bennet', ["Elizabeth Bennet", "Elizabeth", "Liz"]),
        ("Anne-Marie O'Neil", ["Anne-Marie O'Neil", "Anne-Marie"]),
        ("The Old Man", []),
        ("【原神】胡桃", ["胡桃"]),
        ("胡桃（往生堂堂主）", ["胡桃"]),
        ("「乔晚照」", ["乔晚照"]),
        ("艾莉丝·格雷拉特", ["艾莉丝"]),
        ("傲娇学姐·林晚", ["林晚"]),
        ("林晚 - 你的邻家姐姐", ["林晚"]),
        ("猫娘女仆小雪", ["小雪"]),
        ("苏晴老师", ["苏晴"]),
        ("小雪2.0", ["小雪"]),
        ("!!!", []),
    ],
)
def test_the_names_that_a_person_would_use(name, plain):
    assert plain_names(name) == plain


def test_an_import_shows_the_plain_name_and_it_wakes_her(endpoint):
    card = {"spec": "chara_card_v2", "data": {"name": "【校园】傲娇学姐·林晚", "description": "她是学生会长。"}}
    console, file = signed_in(), SimpleUploadedFile("card.json", json.dumps(card).encode())
    preview = console.post("/admin/new/import/", {"chosen": file})
    assert "She answers to 【校园】傲娇学姐·林晚 林晚 " in words_of(preview)
    console.post("/admin/new/import/", {"upload": preview.context["upload"], "confirm": ""})
    group = Chat(Persona.objects.get(name__endswith="林晚"), "qq:school", "group")
    assert [group.post(text).attention.wake for text in ("学姐们好", "林晚在吗")] == [False, True]
