"""Messages that arrive while a forgetting or a turn holds the locks that they need."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from athena.api.short_requests import THREADS, ShortRequests
from athena.core import sql
from athena.core.database import in_database, release_connection
from athena.mind import ingest
from athena.mind.turn import claim
from channels_app import chats, tokens
from channels_app.inbox import Incoming
from channels_app.models import Token
from memory.forgetting import service
from memory.forgetting.targets import Target
from tests.mind.test_recovery import in_thread
from tests.support.installation import eventually

pytestmark = pytest.mark.django_db(transaction=True)


def blocked():
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
        return cursor.fetchone()[0]


def test_a_message_that_arrives_while_its_sender_is_forgotten_is_stored(group, monkeypatch):
    group.post("first")
    follow, posted = service.follow, []

    def meanwhile(plan):
        posted.append(pool.submit(in_thread, lambda: group.post("second")))
        eventually(blocked)
        return follow(plan)

    monkeypatch.setattr(service, "follow", meanwhile)
    with ThreadPoolExecutor() as pool:
        service.forget(group.persona, Target(person="qq:ann"))
    assert posted[0].result().text == "second"


def test_a_batch_from_two_people_and_the_opening_of_a_turn_do_not_deadlock(group, monkeypatch):
    for sender in ("ann", "bob"):
        group.post("hi", by=sender, mentions_persona=True)
    channel, schedule, opened = group.channel, ingest._Waker.schedule, []

    def open_turn():
        with claim.lane(group.persona.pk, channel.pk) as lane:
            return len(lane.open_turn().stimuli)

    def and_then_open(*arguments, **options):
        schedule(*arguments, **options)
        if not opened:
            opened.append(pool.submit(in_thread, open_turn))
            eventually(blocked)

    monkeypatch.setattr(ingest._Waker, "schedule", and_then_open)
    batch = [Incoming(group.key, "group", sender, sender, sender, "more") for sender in ("bob", "ann")]
    with ThreadPoolExecutor() as pool:
        ingest.receive_together(group.persona, batch)
    assert opened[0].result() == 2


def test_a_read_that_nobody_wanted_does_not_stay_with_its_thread():
    sql.query("SELECT 1 / 0", list)
    release_connection()
    assert sql.query("SELECT 2", sql.column).get() == [2]


def test_posts_that_wait_for_a_channel_leave_threads_for_everything_else(group):
    secret, statuses, usual_way = tokens.issue(Token(name="t", scope="operator")), [], []
    is_held, may_end = threading.Event(), threading.Event()

    def hold_the_channel():
        with transaction.atomic():
            chats.lock_channel(group.persona, group.key, "group")
            is_held.set()
            may_end.wait(60)

    async def note(value):
        return value

    async def post(number):
        message = {"persona": "iris", "channel": str(group.key), "kind": "group", "sender": {"id": "ann"}, "text": "x"}
        body = json.dumps(message | {"id": str(number)}).encode()
        headers = {"host": "localhost", "authorization": f"Bearer {secret}", "content-type": "application/json"}
        written = [
            (name.encode(), str(value).encode()) for name, value in (headers | {"content-length": len(body)}).items()
        ]
        await application(
            {"type": "http", "method": "POST", "path": "/api/v1/messages/", "headers": written},
            lambda: note({"type": "http.request", "body": body}),
            lambda event: note(statuses.append(event.get("status"))),
        )

    async def crowd():
        posts = asyncio.gather(*map(post, range(40)))
        await asyncio.wait_for(in_database(eventually)(lambda: blocked() == THREADS), 20)
        may_end.set()
        await posts

    application = ShortRequests(lambda scope, *_: note(usual_way.append(scope)))
    group.post("first")
    with ThreadPoolExecutor() as pool:
        pool.submit(in_thread, hold_the_channel)
        assert is_held.wait(60)
        asyncio.run(crowd())
    assert (statuses.count(201), len(usual_way)) == (THREADS, 40 - THREADS)
