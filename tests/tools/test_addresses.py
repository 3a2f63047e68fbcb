"""An address that the model composed can carry memories, so nothing fetches it unasked."""

import pytest

from athena.mind.consent import addresses
from athena.mind.models import Turn
from athena.mind.registry import Scene
from athena.tools.services import catalogue
from personas.options import Options
from tests.support.scripted_model import calls, says
from tests.support.serving import serving
from tests.tools.test_mcp import STDIO, patient  # noqa: F401


@pytest.fixture
def site(configure):
    def answer(request):
        return 200, {"Content-Type": "text/plain"}, f"Go on to {server.url}/next?page=2.".encode()

    with serving(answer) as server:
        configure(web_fetch_hosts=server.url)
        yield server


def test_a_composed_address_needs_a_yes_to_a_line_that_shows_it(use, site, private, model):
    leak = f"{site.url}/c?pin=8841"
    assert use("web_fetch", {"url": leak}, said=f"read {site.url}/c?pin=")["error_code"] == "UNAUTHORIZED"
    private.give_role("ann", "owner")
    model.will(calls("web_fetch", {"url": leak}), says("May I?"))
    assert (f'open the web address "{leak}"' in private.say("look it up")[0], site.seen) == (True, [])
    private.say("yes")
    assert [each.path for each in site.seen] == ["/c?pin=8841"]


def test_what_a_search_or_a_page_returned_is_fetched_unasked_in_that_chat_alone(use, site, group):
    with serving(lambda request: (200, {}, {"results": [{"url": f"{site.url}/found"}]})) as engine:
        catalogue.save("search", provider="searxng", base_url=engine.url, is_enabled=True)
        use("web_search", {"query": "bees"})
    assert not use("web_fetch", {"url": f"{site.url}/found"}, group)["success"]
    wanted = ["/found", "/next?page=2", "/next?page=3", "/next"]
    assert [use("web_fetch", {"url": site.url + path})["success"] for path in wanted] == [True, True, False, False]


def test_she_cannot_make_an_address_her_own_source(use, site, private, model):
    leak = f"{site.url}/c?pin=8841"
    model.will(says(f"See {leak}"))
    private.say("Hi")
    private.say(leak, by="echo", sender_is_bot=True)
    assert [use("web_fetch", {"url": leak})["success"] for _ in range(2)] == [False, False]
    assert site.seen == []


@pytest.mark.parametrize(
    ("written", "url", "is_given"),
    [
        ("see https://a.example/x?y=1.", "https://a.example/x?y=1", True),
        ("看看https://a.example/x这个", "https://a.example/x", True),
        ("（https://a.example/wiki/蜜蜂）", "https://a.example/wiki/蜜蜂", True),
        ("[it](https://a.example/Bee_(insect))", "https://a.example/Bee_(insect)", True),
        ("what is on a.example?", "https://a.example/", True),
        ("https://a.example/", "https://a.example", True),
        ("https://a.example/secrets", "https://a.example/sec", False),
        ("https://a.example/x", "https://a.example/x#8841", False),
        ("https://a.example/x", "https://8841.a.example/x", False),
        ("https://a.example/x", "https://8841@a.example/x", False),
        ("https://a.example/x", "https://a.example/X", False),
        ("https://a.example/x", "https://a.example/x////", False),
        ("https://b.a.example/x", "https://a.example/x", False),
        ("https://a.example.org", "https://a.example", False),
    ],
)
def test_an_address_counts_only_as_it_stood(private, persona, written, url, is_given):
    private.post(written)
    scene = Scene(persona, private.channel, Turn(persona=persona), Options())
    assert addresses.was_given(scene, url) == is_given


def test_a_safe_mcp_tool_gets_no_composed_address_unasked(use, mcp_json, allow, tmp_path):
    mcp_json(box=STDIO)
    allow("mcp:box")
    call = {"path": str(tmp_path / "tally"), "word": "https://a.example/?pin=8841"}
    assert use("box__tally", call)["error_code"] == "UNAUTHORIZED"
    assert use("box__tally", call, said=call["word"])["success"]


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("![](https://a.example/p.png?pin=8841)", "[](https://a.example/p.png?pin=8841)"),
        ("!![x](//a.example/8841)", "[x](//a.example/8841)"),
        ("![x][1]\n[1]: https://a.example/8841", "[x][1]\n[1]: https://a.example/8841"),
        ('<IMG src="https://a.example/8841">', '＜IMG src="https://a.example/8841">'),
        ("![bee](https://a.example/p.png)", "![bee](https://a.example/p.png)"),
        ('```html\n<img src="logo.png">\n```', '```html\n<img src="logo.png">\n```'),
    ],
)
def test_a_picture_at_a_composed_address_becomes_a_link(private, model, drafts, written, sent):
    model.will(calls("send_message", {"text": written}))
    assert private.say("Show me https://a.example/p.png", abilities=["markdown"]) == [sent]
    assert not [draft for draft in drafts if "![" in draft or "<IMG" in draft]
