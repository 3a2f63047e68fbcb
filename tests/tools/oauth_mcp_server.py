"""A real MCP server that is its own authorization server. Everyone is let in, and each refresh token works once."""

import secrets
import sys
import time

from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken, construct_redirect_uri
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.mcpserver import MCPServer
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken

PORT, TRANSPORT, REGISTERS = int(sys.argv[1]), sys.argv[2], sys.argv[3] == "open"
ADDRESS = f"http://127.0.0.1:{PORT}"


class KnownClient(OAuthClientInformationFull):
    def validate_redirect_uri(self, redirect_uri):
        return redirect_uri


class Provider:
    def __init__(self):
        known = KnownClient(
            client_id="known", client_secret="known-secret", token_endpoint_auth_method="client_secret_post"
        )
        self.clients, self.codes, self.access, self.refresh, self.issued = {"known": known}, {}, {}, {}, 0

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client):
        self.clients[client.client_id] = client

    async def authorize(self, client, params):
        code, asked = secrets.token_hex(), params.model_dump(exclude={"state", "scopes"})
        self.codes[code] = AuthorizationCode(
            code=code, scopes=[], expires_at=time.time() + 600, client_id=client.client_id, **asked
        )
        return construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, code):
        return self.codes.pop(code, None)

    async def load_refresh_token(self, client, token):
        return self.refresh.pop(token, None)

    async def load_access_token(self, token):
        return self.access.get(token)

    async def exchange_authorization_code(self, client, *_):
        access, refresh = (f"hunter2-{secrets.token_hex()}" for _ in range(2))
        self.access[access] = AccessToken(token=access, client_id=client.client_id, scopes=[])
        self.refresh[refresh] = RefreshToken(token=refresh, client_id=client.client_id, scopes=[])
        self.issued += 1
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)

    exchange_refresh_token = exchange_authorization_code

    async def revoke_token(self, token):
        self.access.clear()


provider = Provider()
settings = AuthSettings(
    issuer_url=ADDRESS,
    resource_server_url=f"{ADDRESS}/{'sse' if TRANSPORT == 'sse' else 'mcp'}",
    validate_token_resource=False,
    client_registration_options=ClientRegistrationOptions(enabled=REGISTERS),
    revocation_options=RevocationOptions(enabled=True),
)
server = MCPServer("tests", log_level="CRITICAL", auth_server_provider=provider, auth=settings)


@server.tool()
def expire() -> int:
    """Ends every access token, and says how many have been issued."""
    provider.access.clear()
    return provider.issued


server.run(TRANSPORT, host="127.0.0.1", port=PORT)
