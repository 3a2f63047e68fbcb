from typing import Any

from channels_app.platforms import http
from channels_app.platforms.interface import Link, PlatformError, TryLater
from channels_app.platforms.qq.sending import failure, signed_out

_NOT_SIGNED_IN = -403
Json = dict[str, Any]


class SignedOut(TryLater):
    pass


class MilkyApi:
    def __init__(self, link: Link) -> None:
        self.link, self.address = link, link.settings["api_url"].rstrip("/")
        self.headers = {"Authorization": f"Bearer {link.settings['token']}"} if link.settings["token"] else {}

    async def call(self, name: str, **fields: Any) -> Json:
        url = f"{self.address}/api/{name}"
        answer = (await http.request(self.link.session, "POST", url, headers=self.headers, json=fields)).checked()
        match answer.json:  # a failure comes as a 200 too
            case {"retcode": 0}:
                return dict(answer.json.get("data") or {})
            case {"retcode": code} if code == _NOT_SIGNED_IN:
                raise SignedOut(signed_out())
            case {"retcode": code}:
                raise failure(code, answer.json.get("message"))
        raise PlatformError(f"Its answer is not Milky's: {answer.text[:200]}")
