from django.contrib.admin.models import LogEntry

from athena.upkeep.backups import access
from athena.upkeep.models import AuditEntry
from tests.console.conftest import HER, signed_in, words_of

API = "/api/v1/"


def logged():
    return list(AuditEntry.objects.order_by("pk").values_list("actor", "persona", "action", "detail"))


def test_a_tokens_changes_are_audited_without_text_ids_or_keys(api, group):
    group.post("My pin is 8841.", id="8841")
    person = api.post(f"{API}people/", {"persona": "iris", "identity": "qq:8841", "role": "owner"}).json()["id"]
    api.patch(f"{API}config/?persona=iris", {"daily_token_budget": 5000, "prompt_notes": "The pin is 8841."})
    api.post(f"{API}endpoints/", {"name": "m", "base_url": "http://m.invalid/v1", "model": "m", "api_key": 8841})
    api.get(f"{API}personas/iris/export/")
    api.post(f"{API}personas/iris/mute/")
    line = {"id": "1", "speaker": "8841", "time": "2026-01-01T00:00Z", "text": "8841"}
    api.post(f"{API}history/", {"persona": "iris", "channel": "qq:8841", "kind": "group", "messages": [line]})
    api.post(f"{API}forget/", {"persona": "iris", "channel": "qq:garden", "messages": ["8841"]})
    assert logged()[:2] == [
        ("tests", "iris", f"POST {API}people/", f"identity, role: owner, id: {person}"),
        ("tests", "iris", f"PATCH {API}config/", "daily_token_budget: 5000, prompt_notes"),
    ]
    assert [persona for _, persona, _, _ in logged()[2:]] == ["", "iris", "iris", "iris", "iris"]
    assert [detail for *_, detail in logged() if "8841" in detail.partition("operation")[0]] == []


def test_chats_questions_and_refusals_write_nothing(api, private):
    said = {"persona": "iris", "channel": "qq:ann", "kind": "private", "id": "1", "text": "Hi"}
    answers = [
        api.post(f"{API}messages/", said | {"sender": {"id": "ann", "name": "Ann"}}),
        api.get(f"{API}outbox/?platform=qq"),
        api.post(f"{API}recall/", {"persona": "iris", "channel": "qq:ann", "query": "hi"}),
        api.get(f"{API}people/"),
        api.patch(f"{API}config/", {"burst_seconds": -1}),
    ]
    assert ([each.status_code for each in answers], logged()) == ([201, 200, 200, 200, 400], [])


def test_the_console_shows_every_way_in_order_and_a_restore_keeps_them(api):
    console = signed_in()
    api.post(f"{API}personas/iris/disable/")
    console.post(f"{HER}control/", {"control": "mute"})
    api.post(f"{API}personas/iris/enable/")
    present = access.gather().model_dump_json()
    AuditEntry.objects.filter(action__contains="enable").delete()
    LogEntry.objects.all().delete()
    access.carry_over(access.Credentials.model_validate_json(present), has_same_ids=True)
    shown = words_of(console.get("/admin/audit/"))
    assert shown.count("tests API token Iris POST") == 2
    assert shown.index("iris/enable/") < shown.index("Iris Muted her") < shown.index("iris/disable/")
