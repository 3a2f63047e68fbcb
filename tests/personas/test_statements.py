"""Prepared statements give what the ORM gives."""

import pytest
from django.db import connection
from django.db.models.sql import Query
from hypothesis import given
from hypothesis import strategies as st

from athena.core.statements import insert, prepared, update
from athena.core.text import storable
from athena.mind.models import Stimulus
from athena.mind.turn import runner
from channels_app.models import Message

texts = st.text().map(storable) | st.sampled_from(["$1", "%s", "'); --", '\\"', "{a,b}", "NULL", "null"])
values = st.recursive(st.none() | st.booleans() | st.integers() | texts, lambda inner: st.dictionaries(texts, inner))


@prepared
def stimuli_saying(texts: list[str], channel_id: int | None):
    return Stimulus.objects.filter(text__any=texts, channel=channel_id).select_related("persona", "message__sender")


def columns(row):
    return {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}


@given(first=texts, second=texts, data=values)
def test_whatever_is_written_is_read_back_by_either_way(persona, first, second, data):
    Stimulus.objects.all().delete()
    insert([row := Stimulus(persona=persona, kind="k", text=first, data=data, due_at=persona.created_at)])
    assert columns(Stimulus.objects.get()) == columns(row)
    update(row, text=second, data=[data])
    [read] = stimuli_saying([second, "other"], None)
    assert columns(read) == columns(Stimulus.objects.get()) == columns(row)
    assert (columns(read.persona), read.message) == (columns(persona), None)


def test_a_joined_row_needs_no_further_query_and_can_be_saved(private, django_assert_num_queries):
    channel_id = private.post("Hi").channel_id
    assert stimuli_saying([""], None) == []
    with django_assert_num_queries(1):
        [read] = stimuli_saying([""], channel_id)
        assert read.message.sender.external_id == "ann"
    read.message.text = "Bye"
    read.message.save()
    assert Message.objects.get().text == "Bye"


def test_a_plain_reply_builds_no_query_afresh(group, monkeypatch, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        group.say("Iris, hello")
    group.say("Iris, hello again")
    channel_id = group.channel.pk
    with monkeypatch.context() as patch:
        patch.setattr(Query, "get_compiler", lambda query, *_, **__: pytest.fail(f"It built a query for {query.model}"))
        group.post("Iris, how are the bees?")
        runner.run_lane(group.persona.pk, channel_id)
    assert group.deliver() == ["Hello."]


@pytest.mark.django_db(transaction=True)
def test_connections_that_died_in_the_pool_are_passed_over():
    held = [connection.pool.getconn() for _ in range(4)]
    pids = [each.info.backend_pid for each in held]
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_terminate_backend(pid, 5000) FROM unnest(%s::int[]) pid", [pids])
    for each in held:
        connection.pool.putconn(each)
    for _ in range(connection.pool.max_size):
        connection.close()
        assert not Message.objects.exists()
    assert all(each.closed for each in held)
