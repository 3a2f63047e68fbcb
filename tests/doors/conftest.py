import json
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from django.db import connection, transaction

from athena.console.sign_in import built_in
from athena.llm.models import Route
from athena.tools.mcp import config
from channels_app import account_links, people, tokens
from channels_app.keys import Key
from channels_app.models import Attachment, Token
from tests.doors.confinement import confined
from tests.doors.routes import CHANNEL, Things
from tests.support.chat import Chat
from tests.support.lived_in import live_a_little
from tests.support.pictures import picture_of

# A browser's own session, and the copy of safety.yaml that whoever reads it first leaves.
BOOKKEEPING = ("django_session", "safety_goodrules")


@pytest.fixture
def only_stand_ins(settings, model):
    """No worker or gateway runs, so nothing acts outside this process. PostgreSQL's address comes from the settings."""
    with confined(ports={urlsplit(model.url).port}, sockets={urlsplit(settings.REDIS_URL).path}):
        yield


@pytest.fixture
def things(persona, endpoint, model, settings, request):
    settings.ATHENA_RATE = settings.ATHENA_CLIENT_RATE = 0
    live_a_little(persona, model)
    porch = Chat(persona, CHANNEL, "group")
    porch.post(
        "The bees again", attachments=[Attachment(kind="image", content=picture_of("red"), media_type="image/png")]
    )
    porch.post("Iris, what now?", by="bob")
    porch.work()
    Chat(persona, "irc:ann", "private").post("")
    account_links.link(*(people.get_identity(persona, Key(platform, "ann")).person for platform in ("qq", "irc")))
    Route.objects.create(task="summary", endpoint=endpoint, persona=persona)
    config.path().write_text(json.dumps({"mcpServers": {"notes": {"url": model.url}}}))
    tokens.issue(Token(name="first"))
    built_in(read_only=False)
    request.getfixturevalue("only_stand_ins")
    return Things(persona, model)


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@contextmanager
def writes():
    """Yields the list of statements that have changed a row."""
    found = []

    def watch(execute, sql, parameters, many, context):
        result = execute(sql, parameters, many, context)
        is_write = (context["cursor"].statusmessage or "").startswith(("INSERT", "UPDATE", "DELETE"))
        if is_write and context["cursor"].rowcount and not any(table in sql for table in BOOKKEEPING):
            found.append(sql)
        return result

    with connection.execute_wrapper(watch):
        yield found
