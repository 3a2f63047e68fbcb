"""What must hold for all pages, those added later too: they are found by following links, and from the URL table."""

import html
import re
from urllib.parse import urljoin, urlsplit

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver, resolve, reverse

from athena.llm.models import Route
from athena.upkeep import persona_deletion, persona_files
from athena.upkeep.backups import backup_folder
from channels_app import tokens
from channels_app.models import Token
from tests.console.conftest import HER, signed_in
from tests.support.lived_in import MARKUP, live_a_little

OPEN_TO_ALL = {"sign-in", "language"}
NOT_PAGES = {
    "control",
    "decide",
    "retry",
    "mark",
    "check",
    "rehearse",
    "test-endpoint",
    "nearby",
    "forget-lesson",
    "connection-act",
    "mcp-signed-in",
    "import",
    "take-backup",
    "upload-backup",
    "recover",
} | OPEN_TO_ALL


@pytest.fixture
def lived_in(persona, endpoint, model):
    persona_files.edit(
        persona, changes={"persona.yaml": f"aliases: [Iris]\nname: |\n  I{MARKUP}"}, author=MARKUP, reason=MARKUP
    )
    tokens.issue(Token(name=MARKUP, platform="qq", persona=persona))
    Route.objects.create(task="summary", endpoint=endpoint, persona=persona)
    live_a_little(persona, model)
    (backup_folder.folder() / '"><marquee>.zip').touch()
    model.requests.clear()


def crawl(client, **headers):
    """Two pages of each kind, by every link."""
    waiting, pages, seen = ["/admin/", f"{HER}search/?q=bees&channel=0"], {}, []
    while waiting:
        url = waiting.pop(0)
        kind = resolve(urlsplit(url).path).view_name
        if url in pages or seen.count(kind) >= (30 if kind in ("console:memory", "console:turn") else 2):
            continue
        seen.append(kind)
        response = pages[url] = client.get(url, follow=True, headers=headers)
        assert response.status_code == 200, url
        if "html" in response["Content-Type"]:
            here = response.request["PATH_INFO"]
            links = (urljoin(here, html.unescape(each)) for each in re.findall(r'href="([^"#]+)', response.text))
            waiting += [link for link in links if link.startswith("/admin/")]
    return pages


def console_routes():
    """The name and a sample address of each."""
    samples = {"slug": "iris", "kind": "fact", "what": "person", "adapter": "telegram"}
    for name, (((_, parameters), *_), *_) in get_resolver().namespace_dict["console"][1].reverse_dict.items():
        if isinstance(name, str):
            yield name, reverse(f"console:{name}", kwargs={each: samples.get(each, 1) for each in parameters})


@pytest.mark.parametrize(("read_only", "language"), [(False, "en"), (True, "zh-CN")])
def test_every_page_opens_shows_text_as_text_and_calls_no_model(lived_in, model, read_only, language):
    pages = crawl(signed_in(read_only=read_only), accept_language=language)
    markup = {url: response.text for url, response in pages.items() if "html" in response["Content-Type"]}

    assert sum("&lt;marquee" in text for text in markup.values()) > 40
    assert [url for url, text in markup.items() if "<marquee" in text or "hunter2" in text] == []
    assert [url for url, text in markup.items() if re.search(r"<script(?![^>]* src=)| on\w+=\"", text)] == []
    assert all("script-src 'self' 'unsafe-eval';" in response["Content-Security-Policy"] for response in pages.values())
    assert model.requests == []
    if not read_only:
        reached = {resolve(urlsplit(url).path).url_name for url in pages}
        assert {name for name, _ in console_routes()} - reached == NOT_PAGES


def test_no_page_makes_more_queries_as_there_is_more_to_show(lived_in, persona, model, console):
    urls = list(crawl(console))

    def queries():
        counts = {}
        for url in urls:
            with CaptureQueriesContext(connection) as made:
                console.get(url)
            counts[url] = len(made)
        return counts

    live_a_little(persona, model, 1)
    before = queries()
    for number in (2, 3):
        live_a_little(persona, model, number)
    after = queries()
    # Following a forgetting into what was made from it takes as many rounds as it has steps.
    assert {url: (before[url], after[url]) for url in urls if after[url] > before[url] and "/forget/" not in url} == {}


def test_a_stranger_reaches_nothing_and_a_read_only_operator_changes_nothing(persona, endpoint):
    viewer = signed_in(read_only=True)
    tables = [
        "personas/endpoint/add/",
        f"personas/endpoint/{endpoint.pk}/delete/",
        "channels_app/token/add/",
        "auth/user/add/",
    ]
    for url in [url for name, url in console_routes() if name not in OPEN_TO_ALL] + [
        f"/admin/{each}" for each in tables
    ]:
        for response in (Client().get(url), Client().post(url)):
            assert response["Location"].startswith("/admin/login/"), url
        assert viewer.post(url, {"control": "mute"}).status_code == 403, url


def test_with_no_persona_every_entry_still_opens(persona):
    persona_deletion.delete(persona)
    client = signed_in()
    links = re.findall(r'href="(/admin/[^"#]*)', client.get("/admin/audit/").text)
    assert [url for url in links if client.get(url, follow=True).status_code != 200] == []
    assert len(links) > 5


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("turns/999999999999999999/", 404),
        ("revisions/999999999999999999/", 404),
        ("memories/forget/moon/1/", 404),
        ("memories/add/file/", 404),
        ("memories/?page=999999999999999&kind=moon", 200),
        ("usage/?days=-4&measure=x", 200),
        ("search/?q=a%00", 400),
        ("safety/?tool=x&arguments=[[", 200),
        ("../nobody/", 404),
    ],
)
def test_a_mangled_address_is_no_crash(console, path, status):
    assert console.get(urljoin(HER, path)).status_code == status
