import base64
import secrets
from typing import Any

import aiohttp

from athena.core.phrases import phrase
from channels_app.platforms import http
from channels_app.platforms.interface import PlatformError, Refused, SignInRefused, TryLater

_VERSION = (2, 4, 3)  # of Tencent's own client, whose protocol this follows
_HEADERS = {"iLink-App-Id": "bot", "iLink-App-ClientVersion": str(_VERSION[0] << 16 | _VERSION[1] << 8 | _VERSION[2])}
_STALE_TOKEN, _NOT_NOW = -14, -2
Json = dict[str, Any]


class NotNow(TryLater):
    """She is over a limit, or the context token is stale. The answer does not tell them apart."""


class ILinkApi:
    def __init__(self, session: aiohttp.ClientSession, address: str, token: str = "") -> None:
        self.session, self.address, self.token = session, address.rstrip("/"), token

    async def get(self, path: str, **query: str) -> Json:
        url = f"{self.address}/ilink/bot/{path}"
        return dict(
            (await http.request(self.session, "GET", url, seconds=60, headers=_HEADERS, params=query)).checked().json
        )

    async def post(self, path: str, body: Json, *, seconds: float = 30) -> Json:
        uin = base64.b64encode(str(secrets.randbits(32)).encode()).decode()
        headers = _HEADERS | {"AuthorizationType": "ilink_bot_token", "X-WECHAT-UIN": uin}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
            body = body | {"base_info": {"channel_version": ".".join(map(str, _VERSION)), "bot_agent": "Athena"}}
        url = f"{self.address}/ilink/bot/{path}"
        answer = (await http.request(self.session, "POST", url, seconds=seconds, headers=headers, json=body)).checked()
        if answer.text.strip() and not answer.text.lstrip().startswith("{"):
            raise PlatformError(f"Its answer is not iLink's: {answer.text[:200]}")
        # A failure comes as a 200 too.
        if code := answer.json.get("errcode") or answer.json.get("ret"):
            kind = {_STALE_TOKEN: SignInRefused, _NOT_NOW: NotNow}.get(code, Refused)
            raise kind(phrase("It answered {}: {}", code, answer.json.get("errmsg", "")))
        return dict(answer.json)
