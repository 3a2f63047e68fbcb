import re

from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.test import Client

from tests.console.conftest import HER, signed_in, words_of

PASSWORD = "correct horse staple"


def add_operator(console, **fields):
    fields = {"username": "kim", "role": "read_only", "is_active": "on"} | fields
    return console.post("/admin/auth/user/add/", fields)


def log_in(password):
    return Client().post("/admin/login/", {"username": "kim", "password": password, "next": "/admin/"})


def test_wrong_passwords_are_throttled_and_a_link_still_works(console, time_machine):
    add_operator(console, new_password=PASSWORD)
    assert [log_in("guess").status_code for _ in range(5)] == [200, 200, 200, 200, 429]
    assert log_in(PASSWORD).status_code == 429
    assert signed_in().get(HER).status_code == 200
    time_machine.move_to(User.objects.get(username="kim").date_joined)
    time_machine.shift(11 * 60)
    assert log_in(PASSWORD).status_code == 302


def test_a_new_operator_gets_a_link_with_the_rights_given(console):
    link = re.search(r"/admin/sign-in/[\w-]+", add_operator(console).text)[0]
    kim = Client()
    assert "Read-only" in words_of(kim.get(link, follow=True))
    assert kim.post(f"{HER}control/", {"control": "mute"}).status_code == 403
    assert Client().get(link).status_code == 403

    change = f"/admin/auth/user/{User.objects.get(username='kim').pk}/change/"
    assert "sign-in/" in console.post(change, {"role": "full", "is_active": "on", "_link": ""}).text
    assert kim.post(f"{HER}control/", {"control": "mute"}).status_code == 302
    console.post(change, {"role": "full"})
    assert kim.get(HER)["Location"].startswith("/admin/login/")


def test_a_weak_password_is_refused_and_nobody_locks_themselves_out(console):
    assert "too short" in add_operator(console, new_password="abc").text
    console.post(f"/admin/auth/user/{User.objects.get().pk}/change/", {"role": "read_only"})
    assert User.objects.filter(is_superuser=True, is_active=True).count() == 1


def test_changes_are_audited_and_refused_ones_are_not(console, endpoint):
    console.post(f"{HER}control/", {"control": "mute"})
    console.post(f"{HER}budgets/?scope=all", {"daily_token_budget": "5000"})
    console.post(f"{HER}budgets/", {"max_model_calls": "9999"})
    console.post(f"/admin/personas/endpoint/{endpoint.pk}/delete/", {"post": "yes"})
    log = words_of(console.get("/admin/audit/"))
    assert re.search(
        "operator main Deleted.*All personas Settings saved. daily_token_budget: 5000.*Iris Muted her", log
    )
    assert LogEntry.objects.count() == 3


def test_the_language_is_the_browsers_until_one_is_chosen_and_the_api_keeps_english(console, api):
    assert "需要你处理" in console.get(HER, headers={"accept-language": "zh-CN"}).text
    console.post("/admin/language/", {"language": "en"})
    assert "Needs you" in console.get(HER, headers={"accept-language": "zh-CN"}).text
    assert "required" in api.post("/api/v1/messages/", {}, headers={"accept-language": "zh-CN"}).text
