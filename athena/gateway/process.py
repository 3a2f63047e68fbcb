"""The gateway process: it takes up every connection that nobody holds."""

import asyncio
import signal
from contextlib import suppress

from athena.gateway.link import patiently
from athena.gateway.session import serve
from channels_app.connections import holders

LOOK_SECONDS = 1


async def run() -> None:
    looking, serving = asyncio.current_task(), set[asyncio.Task[None]]()
    assert looking is not None
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, looking.cancel)
    with suppress(asyncio.CancelledError):
        while True:
            for connection in await patiently(holders.take_the_free):
                serving.add(task := asyncio.create_task(serve(connection)))
                task.add_done_callback(serving.discard)
            await asyncio.sleep(LOOK_SECONDS)
    # Each lets go as it ends, so that another gateway need not wait for the lease to run out.
    for task in serving:
        task.cancel()
    await asyncio.gather(*serving, return_exceptions=True)
