import json
import time
from types import SimpleNamespace

import pytest

from athena.core.logs import JsonLines
from athena.llm import routing
from athena.llm.models import Endpoint, Route
from athena.mind import stimuli
from athena.mind.consent import confirmation_answers
from athena.mind.models import PromptText, ToolCall, Turn
from athena.safety.models import Confirmation
from athena.tools import jobs
from athena.tools.delegation import worker
from athena.tools.models import DelegatedTask, TaskFile
from memory.forgetting.service import forget_messages
from memory.models import Episode
from tests.support.scripted_model import calls, says
from tests.tools.conftest import offered

REPORT = "Varroa is treated in August. " * 700


@pytest.fixture
def start(use, model):
    def begin(*answers, **more):
        task = use("persona_task", {"action": "start", "text": "Find out about varroa.", **more})["id"]
        model.will(*answers)
        worker.run(task)
        return DelegatedTask.objects.get(pk=task)

    return begin


def test_a_worker_has_its_own_model_and_context_and_she_reads_and_retains_its_report(start, use, model, private, group):
    routing.save_endpoint(cheap := Endpoint(name="cheap", base_url=model.url, model="cheap"))
    Route.objects.create(task="delegation", endpoint=cheap)
    task = start(calls("task_file", {"name": "notes.md", "content": "mites"}), says(REPORT))
    assert (task.state, model.requests[-1]["model"]) == ("done", "cheap")
    assert "Find out about varroa." in model.text_of()
    assert not any(hers in model.text_of() for hers in ("Iris", "umbrellas", "please"))
    assert set(offered(model)) == {"file_read", "file_write", "file_delete", "web_fetch", "task_file"}

    private.work()
    assert f"The task {task.pk} that you handed over has ended: done" in model.text_of()
    assert "August" not in model.text_of()
    assert "notes.md" not in model.text_of()
    first = use("persona_task", {"action": "read", "id": task.pk})
    rest = use("persona_task", {"action": "read", "id": task.pk, "offset": first["next_offset"]})
    assert first["content"] + rest["content"] == REPORT.strip()
    assert use("persona_task", {"action": "read", "id": task.pk, "file": "notes.md"})["content"] == "mites"
    assert not Episode.objects.exists()
    use("persona_task", {"action": "retain", "id": task.pk, "text": "Treat in August."})
    assert Episode.objects.get().origins == [private.channel.pk]

    assert not use("persona_task", {"action": "read", "id": task.pk}, group)["success"]
    assert use("persona_task", {"action": "list"}, group)["tasks"] == []


@pytest.mark.parametrize(("role", "is_written"), [("guest", False), ("owner", True)])
def test_a_worker_has_no_more_rights_than_the_asker(start, private, workspace, monkeypatch, role, is_written):
    def operator_approves(seconds):
        confirmation_answers.decide_as_operator(Confirmation.objects.get(requester=None), approve=True, operator="op")

    # Not time.sleep itself, which other threads use too.
    monkeypatch.setattr(worker, "time", SimpleNamespace(monotonic=time.monotonic, sleep=operator_approves))
    private.give_role("ann", role)
    task = start(
        calls("send_message", {"text": "Psst."}), calls("file_write", {"path": "a", "content": "x"}), says("Done.")
    )
    assert (task.state, (workspace / "a").exists()) == ("done", is_written)
    assert task.turn.tool_calls.first().state == "invalid"
    assert [each.kind for each in stimuli.waiting(task.persona_id, private.channel.pk)] == ["task"]


def test_she_may_narrow_its_tools_and_its_last_call_is_told_to_report(start, configure, model):
    configure(task_model_calls=2)
    task = start(calls("file_read", {"path": "."}), calls("file_read", {"path": "."}), tools=["file_read"])
    assert list(offered(model)) == ["file_read"]
    assert "Write your report now" in model.text_of()
    assert (task.state, task.turn.tool_calls.count()) == ("failed", 1)


def test_its_token_budget_holds(start, configure, model):
    configure(task_token_budget=5000)
    dear = {"prompt_tokens": 4900, "completion_tokens": 10}
    assert "5,000 tokens is spent" in start(calls("file_read", {"path": "."}, usage=dear)).error


def test_a_cancelled_task_does_nothing_more(start, monkeypatch, model):
    def cancelled_meanwhile(job):
        reply = complete(job)
        if job.task == "delegation":
            jobs.cancel(DelegatedTask.objects.get())
        return reply

    complete = worker.completion.complete
    monkeypatch.setattr(worker.completion, "complete", cancelled_meanwhile)
    task = start(calls("task_file", {"name": "a", "content": "x"}))
    assert (task.state, task.turn.state, TaskFile.objects.count()) == ("cancelled", "failed", 0)


def test_a_full_archive_is_a_clear_error_and_nothing_is_dropped(start, use, configure, api):
    configure(task_capacity=1, task_mib=1)
    task = start(calls("task_file", {"name": "a", "content": "x" * (1 << 20)}))
    assert "archive is full" in json.loads(task.turn.tool_calls.get().result)["internal_message"]
    assert "it holds 1 tasks" in use("persona_task", {"action": "start", "text": "More."})["internal_message"]
    assert api.delete(f"/api/v1/tasks/{task.pk}/").status_code == 204
    assert use("persona_task", {"action": "start", "text": "More."})["success"]


def test_forgetting_the_request_erases_the_whole_archive(start, private, persona):
    start(calls("task_file", {"name": "a", "content": "varroa"}), says(REPORT))
    forget_messages(persona.pk, {private.channel.messages.get(text="Iris, please.").pk})
    assert (DelegatedTask.objects.count(), TaskFile.objects.count()) == (0, 0)
    assert not PromptText.objects.filter(text__icontains="varroa").exists()
    assert not ToolCall.objects.filter(arguments__icontains="varroa").exists()
    assert Turn.objects.get(is_delegated=True).is_scrubbed


def test_a_workers_failure_is_logged_under_its_turn(start, monkeypatch, caplog):
    caplog.handler.setFormatter(JsonLines())
    monkeypatch.setattr(worker.Worker, "run", lambda self: 1 / 0)
    task = start()
    line = json.loads(caplog.text.splitlines()[-1])
    assert (line["turn"], "ZeroDivisionError" in line["traceback"]) == (task.turn_id, True)
