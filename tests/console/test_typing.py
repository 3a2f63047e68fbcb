"""A form that comes back with an error holds the secrets that were typed, and never one that is stored."""

from html.parser import HTMLParser

import pytest
from django.contrib.auth.models import User

from athena.core.encryption import decrypt
from athena.llm.models import Endpoint
from athena.tools.models import Service
from channels_app.connections import services
from channels_app.models import Connection
from tests.console.conftest import HER

KEY = "sk-typed-just-now"
URL = "https://models.example/v1"
PRICES = {"context_window": 8000, "timeout_seconds": 60, "input_price": 0, "output_price": 0, "max_output_tokens": 99}


def secrets_in(response):
    """What a browser would send again."""
    found = {}

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            if (field := dict(attributes)).get("type") == "password":
                found[field["name"]] = field.get("value") or ""

    Reader().feed(response.text)
    return found


def endpoint_has_it():
    return decrypt(Endpoint.objects.get().encrypted_key) == KEY


FORMS = {
    "guide": ("/admin/start/", "api_key", {"step": "model", "base_url": URL}, {"model": "m"}, endpoint_has_it),
    "models": (
        "/admin/personas/endpoint/add/",
        "api_key",
        {"base_url": URL, "model": "m", **PRICES},
        {"name": "main"},
        endpoint_has_it,
    ),
    "service": (
        f"{HER}services/speech/?provider=openai",
        "api_key",
        {"base_url": "no address", "model": "m", "voices": "a", "price": 0},
        {"base_url": URL},
        lambda: decrypt(Service.objects.get(kind="speech").encrypted_key) == KEY,
    ),
    "connection": (
        f"{HER}platforms/add/satori/",
        "token",
        {"platform": "satori", "api_url": "no address"},
        {"api_url": URL},
        lambda: services.all_settings(Connection.objects.get())["token"] == KEY,
    ),
    "operator": (
        "/admin/auth/user/add/",
        "new_password",
        {"role": "full"},
        {"username": "bea"},
        lambda: User.objects.get(username="bea").check_password(KEY),
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_secret_outlasts_an_error_in_another_field(console, name):
    page, secret, fields, mended, is_saved = FORMS[name]
    refused = console.post(page, fields | {secret: KEY})
    assert "no-store" in refused["Cache-Control"]
    console.post(page, fields | secrets_in(refused) | mended)
    assert is_saved()


def test_a_stored_secret_does_not_come_back_with_an_error(console, persona, endpoint):
    connection = services.connect(persona, "telegram", settings={"token": "1:hunter2"})
    for page in (f"/admin/personas/endpoint/{endpoint.pk}/change/", f"{HER}platforms/{connection.pk}/"):
        refused = console.post(page, {"base_url": "no address", "api_url": "no address"})
        assert (set(secrets_in(refused).values()), "hunter2" in refused.text) == ({""}, False)


def test_the_guide_keeps_a_key_that_was_typed_before_its_address(console):
    her = {"step": "persona", "new-name": "Wren", "new-starter": "tutor", "new-language": "en"}
    assert secrets_in(console.post("/admin/start/", her | {"api_key": KEY})) == {"api_key": KEY}
