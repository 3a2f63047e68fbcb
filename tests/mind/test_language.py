"""All that a model reads is in her language, and tells her the day and why she was woken."""

import json
import re
from datetime import datetime, timedelta
from string import Formatter
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from athena.core import language
from athena.mind import ingest
from athena.mind.life import times
from athena.mind.models import Attention
from athena.upkeep import persona_files, preparation
from memory.consolidation.service import consolidate_now
from personas.errors import Invalid
from personas.services import get_persona
from tests.support.chat import Chat
from tests.support.phrases import every_phrase
from tests.support.scripted_model import calls, says

# Names that a model must write back as they are, and words that Chinese uses too.
NAMES = re.compile(r'"\w+"|`\w+`|\b(\w+_\w+|[PM]\d+|AI|JSON|UTC|id|null|false|cron|YYYY-MM-DD|XX)\b', re.A)


@pytest.fixture
def qiaoqiao(persona, endpoint):
    preparation.install_bundled_personas()
    return get_persona("qiaoqiao")


def english_in(text, names=()):
    return set(re.findall("[A-Za-z]{2,}", NAMES.sub("", text))) - set(names)


@pytest.mark.parametrize("name", language.known()[1:])
def test_a_catalogue_has_every_phrase_with_the_same_variable_parts(name):
    catalogue = language.catalogue(name)
    assert [phrase for phrase in every_phrase() if phrase not in catalogue] == []

    def parts(text):
        if "{{" in text or "{%" in text:
            return set(re.findall(r"\{\{ ([\w.]+)", text))
        return [each[2:] for each in Formatter().parse(text) if each[1] is not None]

    assert [english for english, text in catalogue.items() if parts(english) != parts(text)] == []


def test_a_chinese_persona_reads_no_english_in_a_turn(qiaoqiao, model):
    chat = Chat(qiaoqiao, "qq:群", "group", sender="小林")
    model.will(
        calls("file_read", {"path": "../外面"}), calls("memory_search", {}), calls("file_delete", {"path": "账"})
    )
    model.will(says("不行。"), calls("persona_decide", {"action": "schedule", "at": "周四 9:00", "note": "面试"}))
    model.default = says("要得。")
    chat.say("把账删了", mentions_persona=True)
    errors = [each["internal_message"] for each in model.tool_results()]
    chat.say("周四提醒我面试", mentions_persona=True)
    chat.say("你外婆的面摊开了多久？", mentions_persona=True)

    system, user = (each["content"] for each in model.requests[-1]["messages"])
    assert all(heading in user for heading in ("# 你的安排", "# 你的心情", "用工具的记录", "# 在场的人"))
    assert english_in(system + user, ["true", "path", "md"]) == set()
    assert english_in(" ".join(errors), ["path", "query", "md"]) == set()
    for tool in (each["function"] for each in model.requests[-1]["tools"]):
        arguments = tool["parameters"]["properties"]
        names = [*arguments, *arguments.get("action", {}).get("enum", ()), "daily", "weekdays", "weekly"]
        described = " ".join([tool["description"], *(each.get("description", "") for each in arguments.values())])
        assert english_in(described, [*names, "monthly", "yearly"]) == set()


def test_nor_when_she_thinks_back(qiaoqiao, model):
    chat = Chat(qiaoqiao, "qq:小林", "private", sender="小林")
    chat.post("我周四面试")
    model.will(says(json.dumps({"episodes": [{"summary": "小林要面试"}]}, ensure_ascii=False)), says("{}"))
    consolidate_now(chat.channel.pk)
    stores = ["episodes", "facts", "relationships", "ties", "habits", "slang", "deep", "diary", "interests", "summary"]
    assert english_in(model.text_of(), stores) == set()
    assert re.search(r"1\. \[周. \d{4}-\d\d-\d\d \d\d:\d\d\] P1", model.text_of())


def test_her_files_can_name_the_language(persona):
    persona_files.edit(persona, changes={"persona.yaml": "language: zh"}, author="tests")
    assert persona.language == "zh"
    persona_files.edit(persona, changes={"persona.yaml": "language: some French"}, author="tests")
    assert persona.language == "en"


def test_every_line_has_its_weekday_and_each_day_its_date(group, model):
    now = timezone.now()
    for days, text in ((2, "exam on Thursday"), (2, "good luck")):
        group.post(text, time=now - timedelta(days=days))
    group.say("Iris?", time=now, mentions_persona=True)
    then = now - timedelta(days=2)
    assert (
        f'## {then:%a %Y-%m-%d}\n[{then:%a %H:%M}] "Ann": "exam on Thursday"\n[{then:%a %H:%M}] "Ann": "good luck"\n'
        f"## {now:%a %Y-%m-%d}\n"
    ) in model.text_of()


def test_she_is_told_why_she_was_woken(group, private, model):
    def last_cue():
        return model.text_of().rpartition("# What has just happened\n")[2]

    private.say("hello")
    assert last_cue().startswith("A private message")
    group.say("hello", mentions_persona=True)
    assert last_cue().startswith("You were mentioned")
    group.say("why?", reply_to=group.channel.messages.get(sender=None).external_id)
    assert last_cue().startswith("A reply to your message")
    group.say("Iris, are you there?", by="bo")
    assert last_cue().startswith("Your name came up")
    message = group.post("anyone driving?", by="cal")
    Attention.objects.filter(message=message).update(score=0.35)
    ingest.hear_again(message)
    group.work()
    assert "meant for you is about 35%" in last_cue()


def test_people_who_are_alike_to_her_share_a_line_and_namesakes_are_told_apart(group, model):
    group.post("hi", by="bo")
    group.post("hi", by="7", name="ann ")
    group.say("hi", mentions_persona=True)
    people = model.text_of().partition("# People here\n")[2].partition("\n\n")[0]
    assert people == '- "Ann" (id "ann"), "ann " (id "7"), "Bo": closeness 1/10, you feel "wary"'


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Thursday 09:00", "03-05 09:00"),
        ("周四 9:00", "03-05 09:00"),
        ("星期一08：30", "03-09 08:30"),
        ("wed 16:00", "03-04 16:00"),
        ("Wednesday, 14:00", "03-11 14:00"),
        ("tomorrow 07:30", "03-05 07:30"),
        ("后天 20:00", "03-06 20:00"),
        ("Fri 2026-03-06 08:00", "03-06 08:00"),
        ("today 14:00", None),
        ("someday 14:00", None),
    ],
)
def test_code_works_out_the_date_of_a_named_day(written, meant):
    now = datetime(2026, 3, 4, 15, 0, tzinfo=ZoneInfo("Asia/Shanghai"))  # a Wednesday
    if meant:
        assert f"{times.read_time(now, at=written, in_minutes=None):%m-%d %H:%M}" == meant
    else:
        with pytest.raises(Invalid):
            times.read_time(now, at=written, in_minutes=None)
