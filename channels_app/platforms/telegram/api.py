"""Calls to the Bot API, and its files."""

import asyncio
from pathlib import Path
from typing import Any

import aiohttp

from athena.core import pictures
from athena.core.phrases import phrase
from channels_app.platforms import http
from channels_app.platforms.interface import Link, Moved, PlatformError, TryLater

POLL_SECONDS = 25
Json = dict[str, Any]


class BotApi:
    def __init__(self, link: Link) -> None:
        self.link = link

    async def call(self, method: str, fields: Json, form: aiohttp.FormData | None = None) -> Any:
        url = f"{self.link.settings['api_url']}/bot{self.link.settings['token']}/{method}"
        body: Json = {"data": form} if form else {"json": fields}
        answer = await http.request(self.link.session, "POST", url, seconds=POLL_SECONDS + 15, **body)
        more = answer.json.get("parameters") or {}
        if "migrate_to_chat_id" in more:
            await self.link.hear(Moved(fields["chat_id"], str(more["migrate_to_chat_id"])))
            raise TryLater("The group has a new id.", 0)
        if answer.status == 409:
            raise TryLater(phrase("Another program takes this bot's updates, by polling or by a webhook."), 30)
        answer.checked(answer.json.get("description", ""), seconds=more.get("retry_after"))
        if not answer.json.get("ok"):
            raise PlatformError(f"Its answer is not the Bot API's: {answer.text[:200]}")
        return answer.json["result"]

    async def fetch(self, file_id: str) -> bytes:
        """A local Bot API server serves no files. It leaves them in a folder named after the token."""
        path, settings = (await self.call("getFile", {"file_id": file_id}))["file_path"], self.link.settings
        if settings["files_folder"]:
            hers = Path(settings["files_folder"], settings["token"])
            return await asyncio.to_thread(_read, hers, path.rpartition(f"/{settings['token']}/")[2])
        try:
            return await self.link.download(f"{settings['api_url']}/file/bot{settings['token']}/{path}")
        except PlatformError as error:
            if not path.startswith("/"):
                raise
            raise PlatformError(phrase("{} A local Bot API server needs the setting files_folder.", error)) from None


def _read(folder: Path, name: str) -> bytes:
    path = (folder / name).resolve()
    if not (path.is_relative_to(folder.resolve()) and path.is_file()):
        raise PlatformError(phrase("It is not in the local Bot API server's folder."))
    if path.stat().st_size > pictures.MAX_BYTES:
        raise PlatformError(phrase("It is larger than {} MiB.", pictures.MAX_BYTES >> 20))
    return path.read_bytes()
