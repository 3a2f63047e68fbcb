"""This process's sessions with MCP servers, on one event loop that its threads hand their calls to."""

import asyncio
import re
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings

from athena.core import network
from athena.core.phrases import edited, phrase
from athena.core.text import storable
from athena.tools.mcp import oauth
from athena.tools.mcp.config import McpServer
from athena.tools.mcp.environment import environment_with
from personas.errors import AthenaError, OutcomeUnknown

if TYPE_CHECKING:
    from mcp import Client

IDLE_SECONDS = 900
LISTING_SECONDS = 180  # npx and uvx may have to download it first
SIGN_OF_LIFE_SECONDS = 2
MOST_TOOLS = 200
MOST_SESSIONS = 32
LISTEN_AGAIN_SECONDS = 5

changed: set[str] = set()  # fingerprints of the servers that have said that their tools changed
_sessions: dict[tuple[str, object], "_Session"] = {}
_starting = threading.Lock()


def list_tools(server: McpServer) -> "Future[list[dict[str, Any]]]":
    async def ask(client: "Client") -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        cursor = None
        while len(found) < MOST_TOOLS:
            page = await client.list_tools(cursor=cursor, cache_mode="bypass")
            found += [
                each.model_dump(mode="json", include={"name", "description", "input_schema"}) for each in page.tools
            ]
            if not (page.tools and (cursor := page.next_cursor)):
                break
        return found[:MOST_TOOLS]

    return _submit(server, None, ask, LISTING_SECONDS)


def call_tool(server: McpServer, scope: object, name: str, arguments: dict[str, Any]) -> Any:
    """Calls with one `scope` share a session, and so whatever state the server keeps."""
    return _submit(server, scope, lambda client: client.call_tool(name, arguments), server.entry.seconds).result()


def close_all() -> None:
    async def close() -> None:
        closing = [session.task for session in _sessions.values()]
        for task in closing:
            task.cancel()
        await asyncio.gather(*closing, return_exceptions=True)

    if _sessions:
        asyncio.run_coroutine_threadsafe(close(), _loop()).result()


def _submit(
    server: McpServer, scope: object, ask: Callable[["Client"], Awaitable[Any]], seconds: float
) -> "Future[Any]":
    import mcp  # noqa: F401  (slow to load, which must neither hold up the loop nor count as the server's time)

    with _starting:
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(_ask(server, scope, ask, seconds), loop)


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="mcp", daemon=True).start()
    return loop


async def _ask(server: McpServer, scope: object, ask: Callable[["Client"], Awaitable[Any]], seconds: float) -> Any:
    key = (server.fingerprint, scope)
    if key not in _sessions:
        if len(_sessions) >= MOST_SESSIONS:
            min(_sessions.values(), key=lambda each: each.needed_until).close()
        _sessions[key] = _Session(server, key)
    session = _sessions[key]
    session.needed_until = max(session.needed_until, time.monotonic() + seconds + IDLE_SECONDS)
    kind = AthenaError
    try:
        async with asyncio.timeout(seconds):
            client, kind = await asyncio.shield(session.client), OutcomeUnknown
            return await ask(client)
    except Exception as error:
        # A slow call must not cost the others their session, and a dead server must be started afresh.
        if not await session.is_alive():
            session.close()
        if _is_signed_out(error):  # the server refused it, so nothing was done
            raise AthenaError(phrase("The MCP server needs the operator to sign in, in the console.")) from None
        cause = (
            phrase("it did not answer in {:g} seconds", seconds)
            if isinstance(error, TimeoutError)
            else _cause_of(error)
        )
        failure = phrase("The MCP server failed: {}.", cause)
        raise kind(edited(failure, lambda text: storable(server.without_secrets(text)[:600]))) from None


def _is_signed_out(error: BaseException) -> bool:
    if isinstance(error, BaseExceptionGroup):
        return any(map(_is_signed_out, error.exceptions))
    return oauth.is_wanted(error) or (error.__cause__ is not None and _is_signed_out(error.__cause__))


def _cause_of(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, OSError) and error.strerror:  # its own text would give away the server's paths
        return phrase("it could not be started or reached ({})", error.strerror)
    return str(error).rstrip(".") or type(error).__name__


class _Session:
    """The SDK must be entered and left by one task, so each session has its own."""

    def __init__(self, server: McpServer, key: tuple[str, object]) -> None:
        self.server, self.key, self.needed_until = server, key, time.monotonic() + IDLE_SECONDS
        self.client: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self.client.add_done_callback(asyncio.Future.exception)  # nobody may be left to hear of it
        self.task = asyncio.create_task(self._hold())

    async def _hold(self) -> None:
        failure: Exception = AthenaError("it was stopped while it was starting")
        try:
            async with _connected(self.server) as client:
                self.client.set_result(client)
                while (left := self.needed_until - time.monotonic()) > 0:
                    await asyncio.sleep(left)
                self._leave()
        except Exception as error:
            failure = error
        finally:
            self._leave()
            if not self.client.done():
                self.client.set_exception(failure)

    async def is_alive(self) -> bool:
        with suppress(Exception):
            await asyncio.wait_for(self.client.result().list_tools(cache_mode="bypass"), SIGN_OF_LIFE_SECONDS)
            return True
        return False

    def close(self) -> None:
        self._leave()
        self.task.cancel()

    def _leave(self) -> None:
        if _sessions.get(self.key) is self:
            del _sessions[self.key]


@asynccontextmanager
async def _connected(server: McpServer) -> AsyncIterator["Client"]:
    import httpx2
    from mcp import Client, StdioServerParameters, stdio_client
    from mcp.client.sse import sse_client
    from mcp.client.streamable_http import streamable_http_client
    from mcp.types import ToolListChangedNotification

    async def hear(message: object) -> None:
        if isinstance(message, ToolListChangedNotification):
            changed.add(server.fingerprint)

    def http_client(*_: Any, **__: Any) -> httpx2.AsyncClient:
        auth = oauth.auth_for(server) if server.can_sign_in else None
        return network.async_client(headers=entry.headers, auth=auth, timeout=httpx2.Timeout(None, connect=10))

    entry = server.entry
    async with AsyncExitStack() as stack:
        if entry.url and entry.is_sse:
            transport = sse_client(entry.url, httpx_client_factory=http_client)
        elif entry.url:
            transport = streamable_http_client(entry.url, http_client=await stack.enter_async_context(http_client()))
        else:
            # The SDK passes on only a few harmless variables of ours, so it never sees Athena's keys.
            environment = environment_with(entry.env)
            program = StdioServerParameters(command=entry.command, args=entry.args, env=environment, cwd=entry.cwd)
            transport = stdio_client(program, stack.enter_context(log_of(server).open("w")))
        client = await stack.enter_async_context(Client(transport, message_handler=hear))
        stack.callback(asyncio.create_task(_subscribe(client, server)).cancel)
        yield client


async def _subscribe(client: "Client", server: McpServer) -> None:
    """Since the protocol of 2026-07-28, a server tells of changes only if asked. An older one refuses to be asked."""
    from mcp import MCPError
    from mcp.client.subscriptions import ListenNotSupportedError, SubscriptionLost

    with suppress(ListenNotSupportedError, MCPError):
        while True:
            with suppress(SubscriptionLost):
                async with client.listen(tools_list_changed=True) as changes:
                    if not changes.honored.tools_list_changed:
                        return
                    async for _ in changes:
                        changed.add(server.fingerprint)
            await asyncio.sleep(LISTEN_AGAIN_SECONDS)
            changed.add(server.fingerprint)  # what it said meanwhile is not said again


def log_of(server: McpServer) -> Path:
    (folder := Path(settings.ATHENA_HOME, "logs")).mkdir(exist_ok=True)
    return folder / f"mcp-{re.sub(r'[^A-Za-z0-9_-]', '_', server.name)[:60]}.log"
