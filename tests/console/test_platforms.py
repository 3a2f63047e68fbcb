import re

from channels_app.connections import holders, services
from channels_app.models import Admission, Connection
from tests.console.conftest import HER, signed_in, words_of


def test_a_bridges_token_is_shown_once(console):
    shown = console.post(f"{HER}platforms/add/onebot11/", {"platform": "qq"})
    connection = Connection.objects.get()
    token = services.all_settings(connection)["token"]
    assert token in shown.text
    assert f"/ws/connect/{connection.pk}/" in shown.text
    page = console.get(f"{HER}platforms/{connection.pk}/")
    assert token not in page.text
    assert "The bridge is not connected." in words_of(page)
    assert "already has a connection" in words_of(console.post(f"{HER}platforms/add/onebot11/", {"platform": "qq"}))


def test_a_secret_is_write_only_and_an_empty_field_keeps_it(console):
    fields = {"platform": "telegram", "token": "1:hunter2", "api_url": "https://api.telegram.org"}
    url = console.post(f"{HER}platforms/add/telegram/", fields)["Location"]
    assert "hunter2" not in console.post(url, fields | {"token": "", "is_open": "on"}, follow=True).text
    connection = Connection.objects.get()
    assert (connection.is_open, services.all_settings(connection)["token"]) == (True, "1:hunter2")
    assert "hunter2" not in console.get("/admin/audit/").text


def test_abilities_and_approvals_are_changed_from_the_connections_page(console, persona):
    connection = services.connect(persona, "ilink")
    Admission.objects.create(connection=connection, kind="private", subject="ann", name="Ann Lee")
    url = f"{HER}platforms/{connection.pk}/"
    words = words_of(console.post(f"{url}act/", {"withhold": "image"}, follow=True))
    assert all(each in words for each in ("Ann Lee", "has private chats only", "The operator has not permitted it."))
    console.post(f"{url}chats/", {"kind": "private", "subject": "ann", "state": "approved"})
    assert Admission.objects.get().state == "approved"


def test_only_an_operator_who_may_change_things_sees_the_sign_in_code(console, persona):
    connection = services.connect(persona, "ilink")
    holders.write(holders.take(Connection.objects.all()), reported="waiting", code_to_scan="https://scan.example/1")
    pages = [each.get(f"{HER}platforms/{connection.pk}/").text for each in (console, signed_in(read_only=True))]
    assert [bool(re.search('<img[^>]+src="data:image/svg', each)) for each in pages] == [True, False]


def test_a_registered_account_does_not_pose_as_connected(console):
    page = console.post(f"{HER}accounts/", {"site": "Bilibili", "handle": "iris_bees"}, follow=True)
    assert re.search("iris_bees.*Not connected", words_of(page))
    refused = console.post(f"{HER}accounts/", {"site": "x", "handle": "x", "url": "javascript:alert(1)"})
    assert "Enter a valid URL" in words_of(refused)
