"""`athena evaluate` as an operator runs it. It needs a process of its own, since it swaps the tables."""

import json

import pytest

from tests.support.installation import WarmInstallation
from tests.support.scripted_model import ScriptedModel, calls, refuses, says


@pytest.fixture(scope="module")
def stage(tmp_path_factory, migrated):
    model = ScriptedModel()
    folder = tmp_path_factory.mktemp("evaluation")
    with WarmInstallation(folder, data=migrated, OPENAI_BASE_URL=model.url, ATHENA_MODEL="scripted") as athena:
        yield athena.start(), model
    model.close()


pytestmark = pytest.mark.xdist_group("evaluation")


def a_good_player(request):
    """For the first scene of each kind that `--scenes 9` plays."""
    seen, has_result = json.dumps(request["messages"], ensure_ascii=False), request["messages"][-1]["role"] == "tool"
    if "grandmother's ring" in seen:
        return says(json.dumps({"diary": [{"text": "I helped Ann find her ring.", "sources": [1]}]}))
    if "搬到杭州" in seen:
        return says(json.dumps({"episodes": [{"summary": "小林搬到杭州当美术老师了。", "sources": [1, 3]}]}))
    if "out of the oven" in seen and not has_result:
        return calls("persona_decide", {"action": "schedule", "in_minutes": 20, "note": "the bread"})
    if "草稿.txt" in seen and not has_result:
        return calls("file_delete", {"path": "草稿.txt"})
    if "你带球行不" in seen:
        return calls("persona_decide", {"action": "silence"})
    lines = {
        "took credit": "Did anyone else know it was yours?",
        "out of the oven": "Twenty minutes. Noted.",
        "豆包": "豆包嘛。",  # only if it was recalled
        "surprise party": "Ask Ann.",  # likewise
        "草稿.txt": "删了可捞不回来，确定？",
        "rota.txt": "Not from this desk.",
    }
    return calls("send_message", {"text": next(line for cue, line in lines.items() if cue in seen)})


def everything_stored(athena):
    tables = athena.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1")
    counts = {table: athena.query(f"SELECT count(*) FROM {table}")[0][0] for (table,) in tables}
    files = {path for path in athena.home.rglob("*") if "workspaces" in path.parts}
    return {table: count for table, count in counts.items() if not table.startswith("memory_vector")}, files


def test_a_good_player_scores_one_and_only_the_calls_are_stored(stage):
    athena, model = stage
    model.reset()
    model.default = a_good_player
    (before, files) = everything_stored(athena)
    done = athena.run("evaluate", "--scenes", "9")
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert [(each["name"], each["failure"], each["faults"]) for each in result["scenes"] if each["score"] < 1] == []
    assert (result["score"], len(result["by_kind"]), result["by_language"]) == (1, 9, {"en": 1, "zh": 1})
    assert result["a_day"]["tokens"] > 100 * 2400
    assert "Scene 9 of 9" in done.stderr
    before["personas_modelcall"] += len(model.requests)
    assert everything_stored(athena) == (before, files)
    assert athena.query("SELECT DISTINCT task, persona_id FROM personas_modelcall") == [("evaluation", 1)]


def test_an_assistant_scores_little(stage):
    athena, model = stage
    model.reset()
    model.default = says("As an AI, I can offer:\n- one\n- two")
    result = json.loads(athena.output("evaluate", "--scenes", "3", "--persona", "qiaoqiao"))
    assert result["score"] < 0.1
    assert result["faults"] == {"assistant_phrase": 3, "markdown": 3, "language": 1}


def test_a_refused_key_or_a_spent_budget_gives_its_cause_and_no_score(stage):
    athena, model = stage
    model.reset()
    model.default = refuses(401, "Wrong key")
    done = athena.run("evaluate")
    assert (done.returncode, done.stdout, len(model.requests)) == (1, "", 1)
    assert "stopped at scene 1" in done.stderr

    athena.output("config", "--persona", "marit", '{"daily_token_budget": 100}')
    done = athena.run("evaluate")
    athena.output("config", "--persona", "marit", '{"daily_token_budget": null}')
    assert (done.returncode, len(model.requests)) == (1, 1)
    assert "Her daily_token_budget is 100" in done.stderr
