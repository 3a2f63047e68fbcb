"""Signing in to an MCP server. The SDK does the protocol: discovery, registration, PKCE and refreshing."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from athena.core import network
from athena.core.phrases import phrase
from athena.core.text import storable
from athena.tools.mcp import config
from athena.tools.mcp.config import McpServer
from athena.tools.mcp.credentials import Store
from personas.errors import AthenaError, Invalid

if TYPE_CHECKING:
    from mcp.client.oauth import OAuthApp, UserAuth

OWNER = "installation"  # all operators and personas share one sign-in
PATIENCE_SECONDS = 60
Value = TypeVar("Value")


def auth_for(server: McpServer, return_to: str | None = None) -> "UserAuth":
    """Tokens are kept by name and address, so an entry that is pointed elsewhere does not take them along."""
    return _app(return_to).auth(server.entry.url, user_id=OWNER, account=server.name)


def start(name: str, *, return_to: str, session: str) -> str:
    """Returns the address at which the operator agrees. `return_to` has `{issuer_hash}` in its path."""
    server = _signable(name)
    if server.entry.oauth.client_id and not server.entry.oauth.issuer:
        raise Invalid(phrase("Give `issuer` beside `clientId`, so that the client's secret goes nowhere else."))
    return _run(lambda: auth_for(server, return_to).start_authorization(session_id=session)).url


def finish(returned_to: str, *, return_to: str, session: str) -> str:
    """Returns the server's name. Only the browser session that started it can finish it."""
    done = _run(lambda: _app(return_to).finish_authorization(returned_to, user_id=OWNER, session_id=session))
    return done.account or ""


def sign_out(name: str) -> None:
    """The server is asked to revoke the tokens too."""
    _run(auth_for(_signable(name)).delete_tokens)


def is_wanted(error: BaseException) -> bool:
    from mcp.client.oauth import AuthorizationRequiredError

    return isinstance(error, AuthorizationRequiredError)


def _signable(name: str) -> McpServer:
    if not (server := config.server_named(name)).can_sign_in:
        raise Invalid(phrase("Signing in needs a `url` with HTTPS or on this machine, and no credentials of its own."))
    return server


def _app(return_to: str | None) -> "OAuthApp":
    from mcp.client.oauth import AuthContext, OAuthApp, RegisteredClient, ServerSettings

    async def settings_for(context: AuthContext) -> ServerSettings:
        written = (await asyncio.to_thread(config.server_named, context.account or "")).entry.oauth
        client = None
        if written.client_id and written.issuer:
            secret = written.client_secret or None
            client = RegisteredClient(issuer=written.issuer, client_id=written.client_id, client_secret=secret)
        return ServerSettings(client=client, scopes=written.scopes or None)

    return OAuthApp(
        "Athena",
        store=Store(),
        redirect_uri=return_to,
        server_settings=settings_for,
        http_client_factory=network.async_client,
    )


def _run(step: Callable[[], Awaitable[Value]]) -> Value:
    from mcp.client.oauth import OAuthError, PreRegistrationRequiredError

    async def bounded() -> Value:
        return await asyncio.wait_for(step(), PATIENCE_SECONDS)

    try:
        return asyncio.run(bounded())
    except PreRegistrationRequiredError as error:
        advice = phrase(
            "Register Athena at {} with the redirect address {}, and put that client under `oauth` in mcp.json.",
            error.issuer,
            error.redirect_uri,
        )
        raise AthenaError(advice) from None
    except (OAuthError, ValueError, TimeoutError) as error:
        cause = storable(str(error)[:400]).rstrip(".") or type(error).__name__
        raise AthenaError(phrase("Signing in failed: {}.", cause)) from None
