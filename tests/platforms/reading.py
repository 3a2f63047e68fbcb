"""An adapter's reading of events, with no server and no database."""

import asyncio
from functools import partial


class Link:
    """It keeps the events that it is given."""

    def __init__(self, *, stored=(), headers=None, **settings):
        self.settings, self.stored, self.heard, self.headers = settings, stored, [], headers or {}
        self.socket = self

    def mention(self, is_her, name):
        return f"@{'Iris' if is_her else name.removeprefix('@')} "

    def fetcher(self, url):
        return partial(self.download, url) if url else None

    async def download(self, url):
        return url.encode()

    async def has_message(self, chat, message_id):
        return message_id in self.stored

    async def hear(self, event):
        self.heard.append(event)


def completed(said):
    return asyncio.run(said.complete()) if said.complete else said


def seen(said):
    """Its text, and each attachment's kind and note."""
    return [said.text, *(f"{each.kind}: {each.note}" for each in said.media)]
