import json

from playwright.sync_api import expect

from tests.personas.samples import TAVERN_CHAT, card, in_png, lines_of


def test_a_card_and_its_chat_move_in_through_the_console_and_out_by_command(server, console, model, tmp_path):
    def drop(name, content):
        console.locator(".drop input").set_input_files(
            {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        )

    console.goto(f"{server.url}/admin/new/")
    drop("wren.png", in_png(chara=card()))
    expect(console.locator("form.card")).to_contain_text("lorebooks/card.json")
    console.get_by_role("button", name="Import").click()
    console.get_by_role("button", name="You again.").click()
    expect(console.locator("#log .hers .bubble")).to_have_text("You again.")
    expect(console.locator("img.avatar")).to_have_js_property("naturalWidth", 40)

    console.goto(f"{server.url}/admin/p/wren/import/")
    drop("chat.jsonl", lines_of(*TAVERN_CHAT))
    console.get_by_label("Ann", exact=True).fill("console:operator")
    console.get_by_role("button", name="Import").click()
    expect(console.locator("#operations")).to_contain_text("added: 3", timeout=90_000)
    assert model.requests == []

    server.output("persona", "export", "wren", str(tmp_path / "wren.png"))
    assert json.loads(server.output("persona", "check", str(tmp_path / "wren.png")))["format"] == "Character Card V3"
