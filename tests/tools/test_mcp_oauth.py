"""Signing in from the console to a real server, and staying signed in."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx2
import psutil
import pytest
from django.test import Client
from django.urls import reverse

from athena.core.encryption import decrypt
from athena.tools.mcp import catalogue, config, sessions
from athena.tools.models import McpCredential
from athena.upkeep.backups import keys
from personas.errors import AthenaError
from tests.platforms.peers.base import free_port
from tests.support.installation import eventually

pytestmark = pytest.mark.django_db(transaction=True)
SERVER = str(Path(__file__).with_name("oauth_mcp_server.py"))
SIGNED_OUT = "needs the operator to sign in"


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(transport="streamable-http", registration="open"):
            port = free_port()
            process = stack.enter_context(
                subprocess.Popen([sys.executable, SERVER, str(port), transport, registration])
            )
            stack.callback(process.kill)
            eventually(lambda: psutil.Process(process.pid).net_connections())
            return f"http://127.0.0.1:{port}"

        yield start


@pytest.fixture
def browser(admin_user):
    def signed_in():
        client = Client(headers={"host": "localhost"})
        client.force_login(admin_user)
        return client

    return signed_in


@pytest.fixture
def page(persona):
    return reverse("console:mcp", args=[persona.slug])


def agree(client, page):
    """Returns the address that the server sends the browser back to."""
    address = client.post(page, {"sign_in": "box"}).context["address"]
    return httpx2.get(address, trust_env=False).headers["location"]


def expire():
    return sessions.call_tool(config.server_named("box"), None, "expire", {}).content[0].text


@pytest.mark.parametrize(("transport", "path"), [("streamable-http", "/mcp"), ("sse", "/sse")])
def test_the_operator_signs_in_and_out_and_tokens_are_refreshed(
    serve, mcp_json, browser, page, allow, use, monkeypatch, transport, path
):
    monkeypatch.setattr(catalogue, "FIRST_WAIT_SECONDS", 60)
    mcp_json(box={"url": serve(transport) + path})
    allow("mcp:box")
    catalogue.refresh(may_wait=True)
    assert SIGNED_OUT in (client := browser()).get(page).text
    assert "Sign out of this server" not in client.get(page).text
    assert "Sign out of this server" in client.get(agree(client, page), follow=True).text
    assert use("box__expire", {})["output"] == "1"
    assert int(expire()) > 1
    stored = McpCredential.objects.get(server="box").encrypted_secrets
    assert ("hunter2" in stored, "hunter2" in decrypt(stored)) == (False, True)

    assert "Sign out of this server" not in client.post(page, {"sign_out": "box"}, follow=True).text
    with pytest.raises(AthenaError, match=SIGNED_OUT):
        expire()


def test_only_the_browser_that_started_a_sign_in_finishes_it(serve, mcp_json, browser, page):
    mcp_json(box={"url": f"{serve()}/mcp"})
    back = agree(browser(), page)
    assert "Signing in failed: A different browser session" in browser().get(back, follow=True).text
    with pytest.raises(AthenaError, match=SIGNED_OUT):
        expire()


def test_a_registered_client_signs_in_and_its_tokens_are_restored_like_other_secrets(
    serve, mcp_json, browser, page, settings
):
    address, client = serve(registration="closed"), browser()
    mcp_json(box={"url": f"{address}/mcp"})
    assert f"Register Athena at {address}" in client.post(page, {"sign_in": "box"}, follow=True).text
    known = {"issuer": address, "clientId": "known", "clientSecret": "known-secret"}
    mcp_json(box={"url": f"{address}/mcp", "oauth": known})
    client.get(agree(client, page))
    theirs, settings.SECRET_KEY = settings.SECRET_KEY, "another installation's"
    assert (keys.adopt(theirs), expire()) == (0, "1")
    settings.SECRET_KEY = "a third, which was given no secret.key"
    assert keys.adopt("") > 0
    with pytest.raises(AthenaError, match=SIGNED_OUT):
        expire()


@pytest.mark.parametrize(
    "entry",
    [
        {"url": "http://notes.invalid/mcp"},
        {"url": "https://notes.invalid/mcp", "headers": {"authorization": "Bearer mine"}},
        {"command": "notes"},
    ],
)
def test_no_token_goes_over_plain_http_or_replaces_the_files_own(mcp_json, browser, page, entry):
    mcp_json(box=entry)
    assert "Signing in needs a `url` with HTTPS" in browser().post(page, {"sign_in": "box"}, follow=True).text
