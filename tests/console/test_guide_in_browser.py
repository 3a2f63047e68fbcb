from playwright.sync_api import expect

from tests.support.installation import Installation
from tests.support.model_servers import Ollama
from tests.support.serving import serving


def test_the_guide_leads_from_a_running_ollama_to_a_first_reply(tmp_path, migrated, page):
    with (
        serving(Ollama()) as ollama,
        Installation(tmp_path, data=migrated, ATHENA_MODEL_SERVERS=f"{ollama.url}/v1") as fresh,
    ):
        page.goto(fresh.start().link)
        page.get_by_role("button", name="qwen3:8b").click()
        expect(page.get_by_label("Base URL")).to_have_value(f"{ollama.url}/v1")
        page.get_by_role("button", name="Use this model").click()
        page.get_by_label("Her name").fill("Wren")
        page.get_by_role("button", name="Create her").click()
        page.get_by_label("Message", exact=True).fill("Hi")
        page.keyboard.press("Enter")
        expect(page.locator("#log .bubble")).to_have_text(["Hi", "Hello."], timeout=60_000)
        page.close()
