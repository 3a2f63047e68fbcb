import json
import socket

from playwright.sync_api import expect

from tests.support.scripted_model import says


def test_the_example_adapter_works_as_a_package_of_its_own(gateway, mind):
    mind.will(says("你好, stranger."))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(40)
        port = f"port={listener.getsockname()[1]}"
        made = json.loads(gateway.output("connect", "netcat", "--persona", "marit", "--open", "--set", port))
        with listener.accept()[0] as line, line.makefile() as replies:
            line.settimeout(40)
            line.sendall(b"Anyone there?\n")
            assert replies.readline() == "你好, stranger.\n"
            gateway.api.delete(f"connections/{made['id']}/").raise_for_status()
            assert replies.readline() == ""
    assert "Anyone there?" in mind.text_of()


def test_the_example_web_client_chats_and_replays(gateway, front_end, mind, page):
    mind.will(says("<b>Hello.</b>"))
    with gateway.client("example", "--scope", "client") as front_ends_server:
        token = front_ends_server.post("user-tokens/", json={"user": "ann"}).json()["token"]
    page.goto(f"{front_end}/#server={gateway.url.replace('http', 'ws')}&persona=marit&user=ann&token={token}")
    page.get_by_label("Message").fill("Hi")
    page.get_by_role("button").click()
    for _ in range(2):
        expect(page.get_by_role("listitem")).to_have_text(["you: Hi", "marit: <b>Hello.</b>"], timeout=30_000)
        page.reload()
    ask = """async ([url, token]) => {
        const body = JSON.stringify({model: "marit", messages: [{role: "user", content: "And on /v1?"}]});
        const headers = {Authorization: `Bearer ${token}`, "Content-Type": "application/json"};
        return (await (await fetch(url, {method: "POST", headers, body})).json()).choices[0].message.content;
    }"""
    mind.will(says("The same chat."))
    assert page.evaluate(ask, [f"{gateway.url}/v1/chat/completions", token]) == "The same chat."
    expect(page.get_by_role("listitem").last).to_have_text("marit: The same chat.")
    stream = """async ([url, token]) => {
        const body = JSON.stringify({model: "marit", stream: true, messages: [{role: "user", content: "Streamed?"}]});
        const headers = {Authorization: `Bearer ${token}`, "Content-Type": "application/json", "X-Stainless-OS": "x"};
        return (await fetch(url, {method: "POST", headers, body})).text();
    }"""
    mind.will(says("Yes."))
    assert '"content": "Yes."' in page.evaluate(stream, [f"{gateway.url}/v1/chat/completions", token])
    elsewhere = gateway.api.options(f"{gateway.url}/v1/models", headers={"Origin": "http://elsewhere.invalid"})
    assert "access-control-allow-origin" not in elsewhere.headers
