from pydantic import Field

from athena.core.language import tr
from athena.core.text import page_of
from athena.llm.models import ServiceKind
from athena.mind.consent import addresses, questions
from athena.mind.hooks import hook
from athena.mind.registry import Arguments, Result, Scene, Tool, Users
from athena.safety.rules import Level
from athena.safety.verdicts import Call
from athena.tools.services.catalogue import service_in
from athena.tools.services.service_client import counted
from athena.tools.web import pages, search_engines
from personas.errors import Invalid


class WebQuery(Arguments):
    query: str = Field(min_length=1, max_length=400)


class Address(Arguments):
    url: str = Field(max_length=2000)
    offset: int = Field(0, ge=0)


def web_search(scene: Scene, wish: WebQuery) -> Result:
    service = service_in(scene, ServiceKind.SEARCH)
    assert service is not None
    with counted(service, scene.persona.pk, scene.channel):
        return Result({"results": search_engines.search(service, wish.query)})


def web_fetch(scene: Scene, wish: Address) -> Result:
    url = wish.url.strip()
    if not _is_web(url):
        raise Invalid(tr("Must be an http(s) address."), field="url")
    trusted = scene.options.web_fetch_hosts
    title, text = scene.once(f"page {url}", lambda: pages.readable(pages.fetch(url, trusted=trusted)))
    return Result({"title": title} | page_of(text, wish.offset))


def _refine(scene: Scene, wish: Address, call: Call) -> Call:
    url = wish.url.strip()
    return addresses.needing_a_yes(call) if _is_web(url) and not addresses.was_given(scene, url) else call


def _is_web(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


@hook
def tools() -> list[Tool]:
    return [
        Tool(
            "web_search",
            "Search the web.",
            WebQuery,
            web_search,
            level=Level.SAFE,
            is_read_only=True,
            users=Users.BOTH,
            applies=lambda scene: service_in(scene, ServiceKind.SEARCH) is not None,
        ),
        Tool(
            addresses.FETCH,
            "Read a web page.",
            Address,
            web_fetch,
            level=Level.SAFE,
            is_read_only=True,
            users=Users.BOTH,
            refine=_refine,
            describe=lambda scene, wish: tr("open the web address {}", questions.shown(wish.url.strip())),
        ),
    ]
