from playwright.sync_api import expect

from tests.support.installation import Installation


def test_a_file_that_is_too_large_stays_in_the_form_and_tokens_are_told_apart(tmp_path, migrated, page):
    with Installation(tmp_path, data=migrated) as fresh:
        page.goto(fresh.start().link)
        site = page.url.partition("/admin/")[0]
        huge = {"name": "huge.png", "mimeType": "image/png", "buffer": bytes(17 << 20)}
        for path, limit in [("p/qiaoqiao/stickers/", 2), ("new/", 16)]:
            page.goto(f"{site}/admin/{path}")
            (chooser := page.locator("input[type=file]")).set_input_files(huge)
            expect(chooser).to_have_js_property("validationMessage", f"huge.png: It is larger than {limit} MiB.")
            assert page.url.endswith(path)

        tokens = f"{site}/admin/channels_app/token/"
        for _ in range(2):
            page.goto(f"{tokens}add/")
            page.locator("#id_name").fill("bridge")
            page.get_by_role("button", name="Save").click()
        page.goto(tokens)
        names = page.locator("#result_list .field-numbered")
        first, second = names.all_inner_texts()
        assert first != second
        page.get_by_role("link", name=first).click()
        page.get_by_role("link", name="Delete").click()
        page.get_by_role("button", name="Yes").click()
        expect(page).to_have_url(tokens)
        expect(names).to_have_text([second])
        page.close()
