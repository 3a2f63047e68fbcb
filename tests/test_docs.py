import json
import re

from personas.options import Options
from tests.support.installation import ROOT

PAGES = [*ROOT.glob("README*.md"), *sorted((ROOT / "docs").glob("*.md"))]
DEFAULTS = {"time_zone": "The machine's", "daily_token_budget": "`5000000` for all, in a new installation"}


def options_table():
    rows = [
        f"| `{name}` | {DEFAULTS.get(name) or f'`{json.dumps(each.default)}`'} | {each.description} |"
        for name, each in Options.model_fields.items()
    ]
    return "\n".join(["| Option | Default | Meaning |", "|---|---|---|", *rows])


def test_the_manual_lists_every_option_as_it_is():
    assert options_table() in (ROOT / "docs/running.md").read_text(), f"Paste this table:\n{options_table()}"


def test_links_between_pages_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
