import io
import json
import logging
from datetime import timedelta

import pytest
from django.core.cache import cache
from prometheus_client.parser import text_string_to_metric_families

from athena.core.logs import JsonLines
from athena.mind.models import Turn
from athena.mind.traces import trace_store
from athena.upkeep import tallies
from tests.support.scripted_model import refuses, says


@pytest.fixture
def scrape(api, monkeypatch):
    monkeypatch.setattr(tallies, "SETTLING", timedelta())

    def scrape():
        response = api.get("/metrics", headers={"Accept": "text/plain;version=0.0.4"})
        assert response.status_code == 200
        samples = (each for family in text_string_to_metric_families(response.text) for each in family.samples)
        return {" ".join([each.name, *each.labels.values()]): each.value for each in samples}

    return scrape


def test_metrics_are_for_an_operator_of_every_persona(client, client_for, persona):
    callers = [client, client_for("qq"), client_for(scope="client"), client_for(scope="operator", persona=persona)]
    assert [each.get("/metrics").status_code for each in callers] == [401, 403, 403, 403]


def test_counters_count_each_thing_once_and_outlast_pruning(scrape, private, model):
    assert scrape()["athena_turns_total iris failed"] == 0
    model.will(says("Yes."), refuses(400, "No"))
    private.say("One")
    private.say("Two")
    expected = {
        "athena_messages_total in iris": 2,
        "athena_messages_total out iris": 1,
        "athena_turns_total iris done": 1,
        "athena_turns_total iris failed": 1,
        "athena_turn_seconds_count": 2,
        "athena_model_calls_total iris done reply": 1,
        "athena_tokens_total completion iris": 10,
        "athena_tokens_today": 110,
    }
    assert {name: scrape()[name] for name in expected} == expected
    trace_store.delete(Turn.objects.all())
    assert scrape().items() >= expected.items()
    private.say("Three")
    assert scrape()["athena_turns_total iris done"] == 2
    cache.clear()
    assert scrape()["athena_turns_total iris done"] == 0


def test_a_turn_that_is_running_is_counted_when_it_ends(scrape, persona, private):
    scrape()
    slow = Turn.objects.create(persona=persona)
    private.say("One")
    private.post("Two")
    names = ("athena_turns_total iris done", "athena_turns_running", "athena_stimuli_due")
    assert list(map(scrape().get, names)) == [1, 1, 1]
    trace_store.close(slow, Turn.State.DONE)
    assert list(map(scrape().get, names)) == [2, 0, 1]


def test_json_lines_carry_the_turns_id_and_no_text(private, model, caplog, django_capture_on_commit_callbacks):
    caplog.set_level(logging.INFO, "athena.turns")
    caplog.handler.setFormatter(JsonLines())
    caplog.handler.setStream(written := io.StringIO())
    model.will(says("Zanzibar."), refuses(400, "No"))
    with django_capture_on_commit_callbacks(execute=True):
        private.say("Zanzibar?")
        private.say("Zanzibar!")
    logging.getLogger("athena").warning("After\nwards", extra={"request": "Zanzibar"})
    first, second = Turn.objects.order_by("pk").values_list("pk", flat=True)
    *during, after = map(json.loads, written.getvalue().splitlines())
    assert {(line["turn"], line["level"], line.get("state")) for line in during} == {
        (first, "INFO", "done"),
        (second, "WARNING", None),
        (second, "INFO", "failed"),
    }
    assert (after["message"], "turn" in after) == ("After\nwards", False)
    assert "Zanzibar" not in written.getvalue()
    assert "hunter2" not in written.getvalue()
