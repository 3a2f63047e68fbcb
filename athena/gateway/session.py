"""One connection, for as long as it is ours."""

import asyncio
import logging
import time
from contextlib import suppress

from django.db import Error
from django.utils.module_loading import import_string

from athena.core import leases
from athena.core.backoff import wait_after
from athena.core.database import in_database
from athena.gateway.link import GatewayLink, State, patiently
from athena.gateway.sender import Sender
from channels_app.connections import holders
from channels_app.models import Connection
from channels_app.platforms.interface import SignInRefused, Socket, TryLater
from personas.errors import AthenaError

RENEW_SECONDS = 2
FIRST_PAUSE, LONGEST_PAUSE = 1, 60
STEADY_SECONDS = 30  # a session that lasted this long starts the pauses afresh
REFUSED_PAUSE = 300

logger = logging.getLogger(__name__)


async def serve(connection: Connection, socket: Socket | None = None) -> None:
    work = asyncio.create_task(_work(connection, socket))
    renewing = asyncio.create_task(_renew(connection))
    try:
        await asyncio.wait([work, renewing], return_when=asyncio.FIRST_COMPLETED)
        if socket:  # what the bridge has sent is stored first, since it will not send it again
            await socket.close()
            await work
    finally:
        work.cancel()
        renewing.cancel()
        await asyncio.gather(work, renewing, return_exceptions=True)
        with suppress(Error):
            await in_database(holders.release)(connection)


async def _renew(connection: Connection) -> None:
    """Returns when it is no longer ours, or may not be."""
    while True:
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(leases.DURATION.total_seconds() - RENEW_SECONDS - 1):
                await asyncio.sleep(RENEW_SECONDS)
                if await patiently(holders.renew, connection):
                    continue
        return


async def _work(connection: Connection, socket: Socket | None) -> None:
    try:
        async with GatewayLink(connection, socket) as link:
            await (_session(link) if socket else _redial(link))
    except Exception as error:
        cause = (
            str(error) if isinstance(error, AthenaError) else f"Its adapter could not start ({type(error).__name__})."
        )
        logger.error("The connection %s failed: %s", connection, cause)
        await patiently(holders.write, connection, reported=State.FAILED, detail=cause)
        await asyncio.sleep(0 if socket else REFUSED_PAUSE)


async def _redial(link: GatewayLink) -> None:
    failures = 0
    while True:
        started = time.monotonic()
        error = await _session(link)
        failures = 1 if time.monotonic() - started > STEADY_SECONDS else failures + 1
        pause = wait_after(failures, first=FIRST_PAUSE, longest=LONGEST_PAUSE).total_seconds()
        asked = error.seconds if isinstance(error, TryLater) else None
        await asyncio.sleep(REFUSED_PAUSE if isinstance(error, SignInRefused) else max(pause, asked or 0))


async def _session(link: GatewayLink) -> Exception | None:
    """Returns why it ended, if that was a failure."""
    adapter = import_string(link.platform.adapter)(link)
    sender, failure = Sender(link, adapter), None
    sending = asyncio.create_task(sender.run())
    try:
        await adapter.run()
    except Exception as error:
        failure = error
    finally:
        link.is_online.clear()
        sending.cancel()
        ours = asyncio.current_task()
        await sender.finish(is_leaving=bool(ours and ours.cancelling()))
    if failure:
        logger.warning("The connection %s ended: %s", link.connection, link.explain(failure))
        await link.report(State.FAILED, link.explain(failure), code_to_scan="")
    else:
        await link.reconnecting()
    return failure
