"""Backups in real Chromium. A restore stops the web process, so this has a server to itself."""

import os
import subprocess

import httpx2
import pytest
from playwright.sync_api import expect

from tests.support.installation import Installation, eventually

SLOW = 120_000


def texts(installation):
    return [text for (text,) in installation.query("SELECT text FROM channels_app_message ORDER BY id")]


@pytest.mark.heavy("it starts a server, and restores it twice")
def test_an_operator_backs_up_restores_and_recovers(tmp_path, migrated, browser):
    with Installation(tmp_path, data=migrated) as here, browser.new_context(locale="en-US") as context:
        api, page, errors = here.start().client(), context.new_page(), []
        page.on("pageerror", lambda error: errors.append(str(error)))
        (large := here.home / "workspaces" / "marit" / "large.bin").parent.mkdir(exist_ok=True)
        large.write_bytes(content := os.urandom(20 << 20))  # more than one request may hold
        api.say("b:dock", "Before.", kind="group")
        page.goto(here.link)
        page.goto(f"{here.url}/admin/backups/")
        page.get_by_role("button", name="Back up now").click()
        expect(page.locator("#chore")).to_contain_text("Done", timeout=SLOW)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        download.value.save_as(mine := tmp_path / "mine.zip")

        api.say("b:dock", "After.", kind="group")
        large.unlink()
        page.locator("[type=file]").set_input_files(mine)
        page.get_by_role("link", name="uploaded-").click()
        expect(page.get_by_text("Messages stored since it was taken: 1.")).to_be_visible()
        page.get_by_label("I trust this file").check()
        page.get_by_role("button", name="Replace everything").click()
        expect(page.locator("#restore")).to_contain_text("Restored.", timeout=SLOW)
        assert (texts(here), large.read_bytes() == content) == (["Before."], True)
        page.goto(f"{here.url}/admin/audit/")
        expect(page.get_by_text("Asked for a restore.")).to_be_visible()

        # The way back, by a command that is killed.
        (previous,) = (here.home / "backups").glob("before-restore-*")
        restore = subprocess.Popen([*here.program, "restore", previous, "--yes"], **here.options)
        eventually((here.home / "restoring" / "journal.json").exists, 120)
        restore.kill()
        restore.wait()
        assert api.get("personas/").status_code == 503
        page.reload()
        form = here.url + page.locator("form").get_attribute("action")
        cookies = {each["name"]: each["value"] for each in context.cookies()}
        assert "<form" not in httpx2.post(form, trust_env=False).text
        assert httpx2.post(form.partition("?")[0], cookies=cookies, trust_env=False).status_code == 503
        page.get_by_role("button", name="Recover").click(timeout=SLOW)
        expect(page.locator("#restore")).to_contain_text("The restore is finished.", timeout=SLOW)
        assert texts(here) == ["Before.", "After."]

        api.patch("config/", json={"backup_hours": 24})
        expect(page.get_by_role("link", name="scheduled-")).to_have_count(1, timeout=SLOW)
        assert errors == []
    assert "Traceback" not in here.log.read_text()
