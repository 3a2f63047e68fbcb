"""An id that an operator writes is understood or refused."""

from importlib import import_module

import pytest
from django.apps import apps

from athena.gateway import arrivals
from channels_app.connections import admissions, services, subjects
from channels_app.models import Admission, Message
from channels_app.platforms.interface import Said
from personas.errors import Invalid
from tests.console.conftest import HER, signed_in, words_of

SETTINGS = {"qqbot": {"app_id": "1", "secret": "s"}, "telegram": {"token": "t"}, "discord": {"token": "t"}}
SNOWFLAKE, OPENID = "123456789012345678", "A1" * 16


@pytest.fixture
def qq(persona):
    return services.connect(persona, "onebot11", is_open=True)


@pytest.fixture
def listing(qq):
    console, page = signed_in(), f"{HER}platforms/{qq.pk}/chats/"
    return lambda **fields: console.post(page, fields, follow=True) if fields else console.get(page)


def is_heard(connection, chat, sender="43", *, is_private=None):
    id, is_private = str(Message.objects.count()), "private" in chat if is_private is None else is_private
    said = Said(chat=chat, is_private=is_private, id=id, sender_id=sender, sender_name="Bea", text="hm")
    arrivals.store_message(connection.pk, said, [])
    return Message.objects.filter(external_id=id).exists()


@pytest.mark.parametrize("written", ["43", "private:43", "qq:private:43", " qq:43 "])
def test_a_person_is_blocked_however_their_id_is_written_until_the_row_is_removed(qq, listing, written):
    words = words_of(listing(kind="private", subject=written, state="blocked"))
    assert ("She does not hear them." in words, "has not met anyone by that id" in words) == (True, True)
    assert (is_heard(qq, "private:43"), is_heard(qq, "group:1")) == (False, False)
    assert "Removed from the list." in words_of(listing(kind="private", subject="43", remove=""))
    assert is_heard(qq, "private:43")


def test_rest_understands_refuses_and_removes_as_the_console_does(qq, api):
    route = f"/api/v1/connections/{qq.pk}/admissions/"
    services.change(qq, is_open=False)
    row = {"kind": "group", "subject": "2002", "state": "approved"}
    assert api.post(route, row).json()["subject"] == "group:2002"
    assert is_heard(qq, "group:2002")
    assert "person's id" in api.post(route, row | {"subject": "private:43"}).json()["error"]["fields"]["subject"]
    assert [api.post(f"{route}remove/", row | {"subject": "group:2002"}).status_code for _ in range(2)] == [204, 404]
    assert not is_heard(qq, "group:2002")


@pytest.mark.parametrize(
    ("adapter", "kind", "written", "meant"),
    [
        ("onebot11", "private", "Bea", None),
        ("onebot11", "private", "group:2002", None),
        ("onebot11", "group", "２００２", None),
        ("onebot11", "group", "telegram:2002", None),
        ("onebot11", None, "private:43", "43"),
        ("onebot11", None, "2002", "group:2002"),
        ("telegram", "group", "telegram:-1005", "-1005"),
        ("telegram", "group", "1005", None),
        ("telegram", "private", "@bea", None),
        ("discord", "group", f"https://discord.com/channels/{SNOWFLAKE}/{SNOWFLAKE}", f"{SNOWFLAKE}/{SNOWFLAKE}"),
        ("discord", "group", SNOWFLAKE, None),
        ("discord", "private", f"dm/{SNOWFLAKE}", None),
        ("satori", "group", "kook/1//5", "kook/1//5"),
        ("satori", "private", "43", None),
        ("onebot12", "private", "qq/private:43", "qq/43"),
        ("onebot12", "private", "qq/group:43", None),
        ("qqbot", "group", OPENID, f"group:{OPENID}"),
        ("qqbot", "private", "43", None),
        ("ilink", "private", "wechat:o9c@im.wechat", "o9c@im.wechat"),
        ("ilink", "group", "o9c@im.wechat", None),
    ],
)
def test_each_platform_has_its_own_spelling(persona, adapter, kind, written, meant):
    connection = services.connect(persona, adapter, settings=SETTINGS.get(adapter))
    if meant:
        assert subjects.understood(connection, written, kind).id == meant
    else:
        with pytest.raises(Invalid):
            subjects.understood(connection, written, kind)


def test_someone_whom_she_has_met_is_offered_and_known_by_their_private_chat(persona, qq, listing):
    is_heard(qq, "group:1")
    assert '<option value="43" label="Bea">' in listing().text
    assert subjects.understood(qq, "43") == subjects.Subject("private", "43", "Bea", is_met=True)
    discord = services.connect(persona, "discord", settings=SETTINGS["discord"], is_open=True)
    is_heard(discord, "dm/5", SNOWFLAKE, is_private=True)
    admissions.choose(discord, kind="private", subject="discord:dm/5", state="blocked")
    assert not is_heard(discord, "dm/5", SNOWFLAKE, is_private=True)


def test_a_webhook_cannot_block_anyone(persona):
    webhook = services.connect(persona, "webhook", platform="irc", settings={"url": "https://irc.example/"})
    with pytest.raises(Invalid, match="only sends"):
        admissions.choose(webhook, kind="private", subject="43", state="blocked")


def test_an_upgrade_makes_misspelt_blocks_hold_and_other_void_rows_are_shown_as_such(qq, listing):
    assert is_heard(qq, "private:43")
    rows = [("private", "private:43"), ("group", "private:44"), ("group", "2002"), ("private", "Bea")]
    Admission.objects.bulk_create(Admission(connection=qq, kind=a, subject=b, state="blocked") for a, b in rows)
    import_module("channels_app.migrations.0008_misspelt_blocks").respell(apps, None)
    assert not any(is_heard(qq, *each) for each in [("private:43", "43"), ("private:44", "44"), ("group:2002", "45")])
    assert words_of(listing()).count("this row does nothing") == 1
