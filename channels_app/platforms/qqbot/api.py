"""QQ's REST API, and the short-lived token that it takes."""

import time
from typing import Any

from athena.core.phrases import phrase
from channels_app.platforms import http
from channels_app.platforms.interface import Link, PlatformError, Refused, SignInRefused, TryLater, before_sending

_RENEW_SECONDS = 45  # a new token is given only in the old one's last minute
_REPEATED, _HAS_A_LINK = 40054005, 40054010


class AlreadySent(Refused):
    pass


class LinkRefused(Refused):
    pass


class QQBotApi:
    def __init__(self, link: Link) -> None:
        self.link, self.token, self.expires_at = link, "", 0.0

    async def authorisation(self) -> str:
        if time.monotonic() > self.expires_at:
            settings = self.link.settings
            credentials = {"appId": settings["app_id"], "clientSecret": settings["secret"]}
            answer = await http.request(self.link.session, "POST", settings["token_url"], json=credentials)
            if "access_token" not in answer.checked().json:  # a refusal comes as a 200 too
                raise SignInRefused(phrase("QQ refused the AppID or AppSecret: {}", answer.text[:200]))
            self.token = self.link.hide(answer.json["access_token"])
            self.expires_at = time.monotonic() + int(answer.json["expires_in"]) - _RENEW_SECONDS
        return f"QQBot {self.token}"

    async def call(self, path: str, body: dict[str, Any] | None = None, *, method: str = "") -> Any:
        with before_sending():
            url, headers = self.link.settings["api_url"] + path, {"Authorization": await self.authorisation()}
        method = method or ("POST" if body else "GET")
        answer = await http.request(self.link.session, method, url, headers=headers, json=body)
        code = answer.json.get("code")
        if answer.status == 401:
            self.expires_at = 0
            raise TryLater(f"It answered 401: {answer.text[:200]}")
        if code == _REPEATED:
            raise AlreadySent(answer.text)
        if code == _HAS_A_LINK:
            raise LinkRefused(phrase("It answered {}: {}", code, answer.json.get("message")))
        if code and answer.status < 300:  # 202: it is held for review, and may yet appear
            raise (PlatformError if answer.status == 202 else Refused)(
                phrase("It answered {}: {}", code, answer.json.get("message"))
            )
        return answer.checked().json
