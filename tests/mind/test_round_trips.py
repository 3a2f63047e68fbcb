"""How often a reply waits for PostgreSQL, counted on the wire."""

import sys
import threading
from contextlib import contextmanager

import pytest
from django.db import connection
from django.db.backends.signals import connection_created

from athena.mind.turn import runner
from memory import store
from memory.models import Episode, Fact
from memory.search import vectors
from tests.support.scripted_model import calls, says

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="psycopg traces a connection only on Linux")


@contextmanager
def round_trips(file):
    """The server says ReadyForQuery once each time that the client has waited for it."""
    traced, found, replying = set(), [], threading.current_thread()

    def trace(connection, **_):
        # Leases are renewed every few seconds by a thread that no reply waits for.
        if threading.current_thread() is replying and (line := connection.connection.pgconn) not in traced:
            traced.add(line)
            line.trace(output.fileno())

    connection.close()
    with file.open("a") as output:
        connection_created.connect(trace)
        try:
            yield found
        finally:
            connection_created.disconnect(trace)
            for line in traced:
                line.untrace()
    found += file.read_text(errors="replace").split("\tReadyForQuery")[:-1]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("reply", [says("Hello."), calls("send_message", {"text": "Hello."})], ids=["text", "call"])
@pytest.mark.parametrize("kind", ["group", "private"])
def test_a_plain_reply_takes_at_most_twenty(
    request, kind, reply, api, model, configure, real_embedder, tmp_path, monkeypatch
):
    """From the POST to the end of the turn, with a budget, and with a message, an episode and a fact recalled."""
    chat, model.default = request.getfixturevalue(kind), reply
    monkeypatch.setattr("athena.core.postgres.base.TRUSTED_SECONDS", 600)
    configure(daily_token_budget=10**7, turns_per_minute=20, history_messages=1)
    for text in ("My bees swarmed in the orchard.", "one", "two", "three", "four", "five"):
        chat.post(text)
    chat.say("Iris, hello")
    channel = chat.channel
    store.keep(Episode(persona=chat.persona, channel=channel, summary="The bees swarmed in May."))
    store.keep(Fact(persona=chat.persona, channel=channel, subject="the bees", relation="swarmed in", value="a pear"))
    vectors.embed_missing(chat.persona.pk)

    def ask(id, text):
        message = {"persona": "iris", "channel": str(chat.key), "kind": kind, "sender": {"id": "ann", "name": "Ann"}}
        assert api.post("/api/v1/messages/", message | {"id": id, "text": text}).status_code == 201
        runner.run_lane(chat.persona.pk, channel.pk)

    ask("warm", "Iris, good morning")
    chat.deliver()
    with round_trips(tmp_path / "trace") as trips:
        ask("counted", "Iris, where did I say that my bees swarmed?")
    assert chat.deliver() == ["Hello."]
    assert [each for each in ("in the orchard", "in May", "a pear") if each not in model.text_of()] == []
    assert 10 < len(trips) <= 20
