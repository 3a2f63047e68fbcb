"""Generated requests find no 500. FUZZ_EXAMPLES=200 makes the run longer, and FUZZ_SEED=2 makes it another."""

import os
import socket
import subprocess
import sys
import traceback
from collections import Counter, defaultdict
from contextlib import contextmanager

import pytest
import schemathesis
from django.core import signals
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections, connection
from django.urls import resolve
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis.specs.openapi.checks import response_schema_conformance

from athena.api import adapters
from athena.api.openai import requests
from athena.api.openai.exchange import ChatExchange
from athena.api.openai.speakers import speaker_of
from athena.api.sockets import chat_session
from athena.core.text import parse_json, quoted
from athena.upkeep import operations
from athena.upkeep.models import Operation
from channels_app import tokens
from channels_app.keys import Key
from channels_app.models import Token
from personas.errors import AthenaError
from tests.doors.conftest import undone
from tests.doors.routes import PICTURE
from tests.support.serving import serving

EXAMPLES, SEED = int(os.environ.get("FUZZ_EXAMPLES", 6)), int(os.environ.get("FUZZ_SEED", 1))


def seeded(examples):
    return lambda test: seed(SEED)(settings(max_examples=examples, phases=[Phase.generate])(test))


@contextmanager
def crashes_noted(crashes):
    def note(request, **_):
        crashes.setdefault(f"{request.method} {request.resolver_match.route}", traceback.format_exc(-6))

    signals.got_request_exception.connect(note)
    for signal in (signals.request_started, signals.request_finished):
        signal.disconnect(close_old_connections)  # as Django's own test client does, to keep the test's transaction
    try:
        yield
    finally:
        signals.got_request_exception.disconnect(note)
        for signal in (signals.request_started, signals.request_finished):
            signal.connect(close_old_connections)


def ground(case, real, chance):
    """Made-up names stop at a 404, so most are swapped for real ones."""
    if chance.random() < 0.8:
        values = resolve(real.path).kwargs
        case.path_parameters = values | {"id": values["pk"]} if "pk" in values else values
    for generated, sample in [(case.query, real.query), (case.body, real.body)]:
        for name, value in ({"persona": "iris"} | sample).items() if isinstance(generated, dict) else ():
            if (name in generated or name in sample) and chance.random() < (0.9 if name == "persona" else 0.6):
                generated[name] = value


@pytest.mark.heavy("it makes over a thousand requests")
def test_schemathesis_finds_no_500_and_no_answer_that_the_schema_does_not_describe(things, monkeypatch):
    monkeypatch.setattr(adapters, "MAX_WAIT", 0.01)
    headers = {"Authorization": f"Bearer {tokens.issue(Token(name='tests', scope='operator'))}"}
    faults, statuses, real = {}, Counter(), defaultdict(list)
    for call in things.calls():
        real[call.route.replace("{pk}", "{id}")].append(call)

    def attempt(case, chance):
        label = case.operation.label
        ground(case, chance.choice(real[label]), chance)
        with undone():
            response = case.call(headers=headers)
            connection.check_constraints()  # those that wait for a commit
            if response.status_code == 202:
                for queued in Operation.objects.filter(state="queued").exclude(pk=things.ids["operations"]):
                    operations.run(queued.pk)
                if Operation.objects.filter(error__startswith="An internal error").exists():
                    faults.setdefault(f"{label}, afterwards", case.body)
        statuses[response.status_code] += 1
        try:
            assert response.status_code != 500, (case.path_parameters, case.query, case.body)
            case.validate_response(response, checks=[response_schema_conformance])
        except (AssertionError, schemathesis.errors.FailureGroup) as error:
            faults.setdefault(label, "".join(map(str, getattr(error, "exceptions", [error])))[:1000])

    with crashes_noted(faults):
        schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", WSGIHandler())
        schema.config.generation.update(with_security_parameters=False)  # test_routes.py tries the wrong tokens
        for operation in (each.ok() for each in schema.get_all_operations()):
            cases = st.one_of(operation.as_strategy(mode) for mode in schemathesis.GenerationMode)
            examples = EXAMPLES * (3 if operation.body else 1)
            seeded(examples)(given(cases, st.randoms(use_true_random=True))(attempt))()

    print(dict(statuses))
    assert not faults, "\n\n".join(f"{route}\n{fault}" for route, fault in faults.items())
    assert sum(count for status, count in statuses.items() if status < 300) > statuses.total() / 4


# The schema does not describe /v1 or the chat socket, so these are built from the words that they read.
_WORDS = st.sampled_from(["user", "assistant", "text", "image", "voice", "", PICTURE, "0001-01-01T00:00+23:59"])
_KEYS = "id name bot text url data image_url input_audio role content kind include_usage".split()  # noqa: SIM905
_ANYTHING = st.recursive(
    _WORDS | st.text() | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_KEYS), inner, max_size=4),
    max_leaves=8,
)


def _object(optional, **required):
    return st.fixed_dictionaries(required, optional=dict.fromkeys(optional.split(), _ANYTHING))


_LINES = st.lists(_object("name", role=st.sampled_from(["user", "assistant"]), content=_ANYTHING), max_size=4)
_COMPLETIONS = _object("user n stream stream_options", model=st.just("iris"), messages=_LINES | _ANYTHING)
_FRAMES = _object("id sender time reply_to mentions_persona channel_name attachments", text=st.text() | _ANYTHING)


@pytest.mark.heavy("it stores some hundreds of messages")
def test_a_generated_completion_or_frame_is_stored_or_refused_with_a_cause(persona, only_stand_ins):
    access, outcomes = tokens.Access("app", "client", platform="client.app"), Counter()
    chat = chat_session.Chat(persona, Key("client.app", "ann"), "private", "ann", 0, access)

    def complete(body):
        asked = requests.read(body)
        ChatExchange(persona, speaker_of(access, asked, {}), asked).begin()

    def post(frame):
        chat_session.post(chat, frame)

    @seeded(EXAMPLES * 50)
    @given(st.tuples(st.just(complete), _COMPLETIONS) | st.tuples(st.just(post), _FRAMES))
    def attempt(pair):
        door, value = pair
        try:
            with undone():
                door(parse_json(quoted(value)))
            outcomes[door, "stored"] += 1
        except AthenaError:
            outcomes[door, "refused"] += 1

    attempt()
    assert len(outcomes) == 4


def test_an_address_or_a_command_in_a_request_leads_nowhere_but_to_a_stand_in(api, model, only_stand_ins):
    with serving(lambda request: (200, {}, {})) as bystander:
        api.patch("/api/v1/services/speech/", {"base_url": bystander.url})
        assert "cannot be reached" in api.post("/api/v1/services/speech/test/").text
        assert bystander.seen == []
    api.patch("/api/v1/services/speech/", {"base_url": model.url})
    assert api.post("/api/v1/services/speech/test/").status_code == 204
    for act in (lambda: socket.getaddrinfo("localhost", 0), lambda: subprocess.run([sys.executable, "-V"])):
        with pytest.raises(PermissionError):
            act()
