"""Batched SQL gives what the ORM gives, and the table cache is never stale."""

import pytest
from django.db import connection, transaction
from hypothesis import given
from hypothesis import strategies as st

from athena.core import sql, table_cache
from athena.core.rows import Columns, insert, update
from athena.core.text import storable
from athena.mind.models import Stimulus
from channels_app.models import Message
from personas.config import options_for
from personas.models import StoredOption

texts = st.text().map(storable) | st.sampled_from(["$1", "%s", "%(id)s", "'); --", '\\"', "{a,b}", "NULL", "null"])
values = st.recursive(st.none() | st.booleans() | st.integers() | texts, lambda inner: st.dictionaries(texts, inner))

STIMULUS = Columns(Stimulus, "persona", "message", "message.sender")
SAYING = f"""
SELECT {STIMULUS} FROM mind_stimulus stimulus JOIN personas_persona persona ON persona.id = stimulus.persona_id
LEFT JOIN channels_app_message message ON message.id = message_id
LEFT JOIN channels_app_identity sender ON sender.id = sender_id WHERE stimulus.text = ANY(%(texts)s)
"""


class Refused(Exception):
    pass


def columns(row):
    return {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}


def ask_saying(*texts):
    return sql.query(SAYING, STIMULUS.all, texts=list(texts))


def stimulus(persona, text, **fields):
    return Stimulus(persona=persona, kind="k", text=text, due_at=persona.created_at, **fields)


@given(first=texts, second=texts, data=values)
def test_whatever_is_written_is_read_back_by_either_way(persona, first, second, data):
    Stimulus.objects.all().delete()
    insert([row := stimulus(persona, first, data=data)])
    assert columns(Stimulus.objects.get()) == columns(row)
    update(row, text=second, data=[data])
    [read] = ask_saying(second, "other").get()
    assert columns(read) == columns(Stimulus.objects.get()) == columns(row)
    assert (columns(read.persona), read.message) == (columns(persona), None)


def test_a_joined_row_needs_no_further_query_and_can_be_saved(private, django_assert_num_queries):
    private.post("Hi")
    with django_assert_num_queries(0):
        [read] = ask_saying("").get()
        assert read.message.sender.external_id == "ann"
    read.message.text = "Bye"
    read.message.save()
    assert Message.objects.get().text == "Bye"


@pytest.mark.django_db(transaction=True)
def test_the_orm_sees_queued_writes_and_a_savepoint_undoes_only_its_own(persona):
    with sql.transaction():
        insert([stimulus(persona, "kept")])
        assert Stimulus.objects.count() == 1
        with transaction.atomic():
            insert([stimulus(persona, "undone")])
            transaction.set_rollback(True)
        insert([stimulus(persona, "kept")])
    assert [each.text for each in Stimulus.objects.all()] == ["kept", "kept"]


@pytest.mark.django_db(transaction=True)
def test_an_unmet_requirement_undoes_the_writes_before_it_and_after_it(persona):
    def write(at_least):
        with sql.transaction():
            insert([stimulus(persona, "before")])
            sql.require("SELECT FROM personas_persona", Refused, at_least=at_least)
            insert([stimulus(persona, "after")])
            transaction.on_commit(lambda: committed.append(at_least))

    asked_earlier, committed = ask_saying("before", "after"), []
    with pytest.raises(Refused):
        write(2)
    assert (asked_earlier.get(), committed) == ([], [])
    write(1)
    assert (Stimulus.objects.count(), committed) == (2, [1])


def test_a_cached_table_is_read_once_until_anything_writes_to_it(persona, django_assert_num_queries):
    def pause():
        with table_cache.in_use():
            return options_for(persona.pk).burst_seconds

    assert pause() == 0
    with django_assert_num_queries(0):
        assert pause() == 0
    for seconds in (3, 4):
        StoredOption.objects.filter(key="burst_seconds").update(value=seconds)
        assert pause() == seconds
    StoredOption.objects.filter(key="burst_seconds").delete()
    assert pause() == 1.5


def test_what_was_read_after_a_change_is_not_kept_under_the_version_before_it(persona):
    with table_cache.in_use():
        options_for(None)
        added = StoredOption.objects.create(key="max_bubbles", value=9)
        assert options_for(persona.pk).max_bubbles == 9
    added.delete()
    with table_cache.in_use():
        assert options_for(persona.pk).max_bubbles == 4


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
