import re

import httpx2
import pytest
from playwright.sync_api import expect

from tests.support.scripted_model import calls, refuses, says

MARKUP = '<img src=x onerror="document.title=1"> 你好'
expect.set_options(timeout=30_000)


@pytest.fixture
def console(server, page):
    page.goto(server.output("login-link").split()[-1])
    return page


def say(page, text):
    page.get_by_label("Message").fill(text)
    page.get_by_label("Message").press("Enter")


def test_the_printed_link_works_once_and_there_is_no_other_way_in(server):
    statuses = [httpx2.get(url, trust_env=False) for url in (server.link, server.link, f"{server.url}/admin/chat/")]
    assert [response.status_code for response in statuses] == [302, 403, 302]
    assert "/admin/login/" in statuses[2].headers["Location"]


def test_from_the_link_to_a_streamed_reply_and_its_trace(console, model):
    model.will(calls("send_message", {"text": f"Evening. What have you lost? {MARKUP}"}, pause=0.15))
    say(console, MARKUP)
    expect(console.locator("#draft")).to_contain_text("Evening")
    expect(console.locator("#log .hers").last).to_have_text(f"Evening. What have you lost? {MARKUP}")
    console.reload()
    expect(console.locator("#log .bubble").nth(-2)).to_have_text(MARKUP)
    console.get_by_role("link", name="Turns").click()
    console.get_by_role("link", name=re.compile(r"Turn \d+")).first.click()
    console.get_by_text("soul", exact=False).locator("visible=true").last.click()
    expect(console.get_by_text("I am Marit Holm")).to_be_visible()
    expect(console.get_by_text("ALLOWED")).to_be_visible()
    assert console.locator("#content img").count() == 0


def test_a_failed_turn_is_shown_to_the_operator_and_not_in_the_chat(console, model):
    model.will(refuses(401, "bad key hunter2-very-secret"))
    console.get_by_role("link", name="乔晚照").click()
    say(console, "在吗")
    expect(console.locator("#notice")).to_contain_text("Check its API key")
    assert ("hunter2" in console.content(), console.locator("#log .hers").count()) == (False, 0)


def test_the_operator_confirms_a_call_in_the_chat(console, server, model):
    model.will(
        calls("file_write", {"path": "label.txt", "content": "one glove"}), says("Write it down?"), says("Done.")
    )
    say(console, "Make a label")
    expect(console.locator("#log .hers").last).to_have_text("Write it down?")
    say(console, "yes")
    expect(console.locator("#log .hers").last).to_have_text("Done.")
    assert (server.home / "workspaces/marit/label.txt").read_text() == "one glove"


def test_a_persona_is_written_and_edited_with_errors_by_line(console, server):
    console.goto(f"{server.url}/admin/personas/persona/add/")
    console.fill("[name=slug]", "wren")
    console.fill("[name=soul_md]", "I am Wren.\nI hum.")
    console.click("[name=_continue]")
    console.fill("[name=persona_yaml]", "speech:\n  tone: [dry")
    console.click("[name=_continue]")
    expect(console.get_by_text("persona.yaml, line 2")).to_be_visible()
    console.fill("[name=persona_yaml]", "speech:\n  tone: dry")
    console.click("[name=_continue]")
    console.get_by_role("link", name="Prompt", exact=True).click()
    expect(console.locator(".document")).to_contain_text(re.compile(r"I am Wren\.\nI hum\..*tone: dry", re.S))


def test_a_token_made_in_the_console_is_shown_once_and_works(console, server):
    console.goto(f"{server.url}/admin/channels_app/token/add/")
    console.fill("[name=name]", "bridge")
    console.click("[name=_save]")
    headers = {"Authorization": f"Bearer {console.inner_text('.document')}"}
    assert httpx2.get(f"{server.url}/api/v1/outbox/", headers=headers, trust_env=False).status_code == 200


def test_every_page_opens_and_loads_nothing_from_elsewhere(console, server):
    requested = []
    console.on("request", lambda request: requested.append(request.url))
    links = console.locator("#nav-sidebar-apps a").evaluate_all("links => links.map(link => link.href)")
    assert len(links) > 10
    for link in links:
        assert console.goto(link).ok, link
        if rows := console.locator("#result_list tbody a").all():
            assert console.goto(server.url + rows[0].get_attribute("href")).ok, link
    console.goto(f"{server.url}/admin/safety/")
    expect(console.locator(".document")).to_contain_text("credential_access")
    assert console.locator("#content textarea, #content form").count() == 0
    console.goto(f"{server.url}/api/v1/docs/")
    expect(console.get_by_text("/api/v1/messages/").first).to_be_visible()
    assert [url for url in requested if not url.startswith((server.url, "data:"))] == []


def test_a_soul_proposal_is_approved_and_she_is_muted_from_the_overview(console, server, operator, model):
    operator.post("personas/", json={"slug": "grower", "files": {"soul.md": "I am Fern.\nI hate rain.\n"}})
    wish = {"action": "revise_soul", "old": "I hate rain.", "new": f"I like rain. {MARKUP}", "note": "It was warm"}
    model.will(calls("persona_decide", wish))
    operator.say("rain:ann", "Come outside", persona="grower")
    operator.replies("rain")
    console.goto(f"{server.url}/admin/")
    console.locator(".card", has_text="Fern").get_by_role("button", name="Mute").click()
    expect(console.locator(".card", has_text="Fern")).to_contain_text("Awake, muted")
    console.get_by_role("link", name="She would like to change her soul").click()
    console.get_by_role("link", name="It was warm").click()
    expect(console.locator(".added")).to_have_text(f"+I like rain. {MARKUP}")
    console.get_by_role("button", name="Approve").click()
    assert "I like rain." in operator.get("personas/grower/").json()["soul"]
    assert server.output("resume", "--persona", "grower") == "grower: awake\n"
