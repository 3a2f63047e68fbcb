from django.core.files.uploadedfile import SimpleUploadedFile

from athena.core.encryption import decrypt
from athena.mind.switches import switched_off
from athena.tools.models import Service
from personas.config import options_for
from tests.console.conftest import HER, words_of
from tests.support.pictures import picture_of
from tests.support.serving import serving


def test_a_switch_narrows_by_persona_and_by_channel(console, persona, group):
    group.post("hello")
    console.post(f"{HER}skills/?scope=all", {"off": "skill:honey"})
    console.post(f"{HER}skills/?channel={group.channel.pk}", {"on": "skill:honey"})
    assert (switched_off(persona.pk, None), switched_off(persona.pk, group.channel.pk)) == ({"skill:honey"}, set())
    console.post(f"{HER}skills/?channel={group.channel.pk}", {"inherit": "skill:honey"})
    assert switched_off(persona.pk, group.channel.pk) == {"skill:honey"}


def test_a_services_test_names_the_cause_and_its_key_is_write_only(console):
    with serving(lambda request: (401, {}, b"wrong key hunter2")) as service:
        fields = {"is_enabled": "on", "base_url": service.url, "model": "m", "price": 0, "test": ""}
        page = console.post(f"{HER}services/image/", fields | {"api_key": "hunter2"}, follow=True)
    assert "The service answered 401: wrong key [key]" in words_of(page)
    assert "hunter2" not in page.text
    assert "Enter it again" in words_of(
        console.post(f"{HER}services/image/", fields | {"base_url": "http://127.0.0.1:9"})
    )
    assert decrypt(Service.objects.get().encrypted_key) == "hunter2"


def test_stickers_are_added_together_and_a_bad_file_is_named(console, persona):
    files = [SimpleUploadedFile("happy_cat.png", picture_of("red")), SimpleUploadedFile("evil.svg", b"<svg/>")]
    page = console.post(f"{HER}stickers/", {"files": files, "description": ""}, follow=True)
    assert "evil.svg: It is not a picture that can be read." in words_of(page)
    assert [each.description for each in persona.stickers.all()] == ["happy cat"]
    part = console.get(f"{HER}stickers/{persona.stickers.get().pk}/", headers={"Range": "bytes=1-3"})
    assert (part.status_code, part.content) == (206, b"PNG")


def test_the_appearance_keeps_its_reference_and_the_lock_makes_no_version(console, persona):
    url, reference = f"{HER}appearance/", SimpleUploadedFile("a.png", picture_of("red"))
    console.post(url, {"description": "Braids.", "reference": reference, "is_locked": "on"})
    console.post(url, {"description": "A veil.", "is_locked": "on"})
    console.post(url, {"description": "A veil."})
    assert [(each.number, bool(each.reference)) for each in persona.appearances.all()] == [(2, True), (1, True)]
    assert not options_for(persona.pk).appearance_is_locked


def test_a_sticker_that_is_too_large_or_cut_short_is_refused_with_its_real_cause(console, persona):
    whole = picture_of("red", size=(600, 600))
    files = [SimpleUploadedFile("big.png", whole + bytes(13 << 20)), SimpleUploadedFile("cut.png", whole[:-400])]
    said = words_of(console.post(f"{HER}stickers/", {"files": files, "description": ""}, follow=True))
    assert "big.png: It is larger than 2 MiB." in said
    assert "cut.png: It is not a picture that can be read." in said
    assert not persona.stickers.exists()
