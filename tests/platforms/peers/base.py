"""What every peer can be told to do. People and groups are numbers, which each turns into its platform's ids."""

import asyncio
import base64
import socket
import time
from collections import deque
from itertools import count

from aiohttp import web

TOKEN = "4242:hunter2-platform-secret"
BUSY_SECONDS = 2
HER = 10001


class Base:
    def __init__(self, url):
        self.url, self.ids, self.files = url, count(1000), {}
        self.faults, self.tries, self.shown, self.objections = deque(), [], [], []
        self.acts, self.typing = [], []

    def routes(self):
        return []

    async def start(self):
        pass

    def stop(self):
        pass

    async def settings(self):
        """For Athena's connection."""
        return {"token": TOKEN, "api_url": self.url}

    async def say(self, person, text, group=None, quotes=None, mentions=False, picture=None):
        """Returns the message's id."""
        raise NotImplementedError

    async def repeat(self):
        """Deliver the last message again."""
        raise NotImplementedError

    async def drop(self):
        """Cut the line."""
        raise NotImplementedError

    async def will(self, faults):
        """Meet her next sends with these: `busy`, `refuse`, or `vanish`, which shows it and gives no answer."""
        self.faults, self.tries, self.shown, self.acts, self.typing = deque(faults), [], [], [], []

    async def report(self):
        names = ("tries", "shown", "acts", "typing", "objections")
        return {name: getattr(self, name) for name in names}

    def next_fault(self):
        self.tries.append(time.monotonic())
        return self.faults.popleft() if self.faults else None

    def show(self, to, text="", *, id=None, quotes=None, picture=None, mentions=()):
        """`text` is as a reader sees it."""
        picture = base64.b64encode(picture).decode() if picture else None
        self.shown.append({"id": str(id or next(self.ids)), "to": int(to), "text": text, "picture": picture})
        self.shown[-1] |= {"quotes": quotes and str(quotes), "mentions": list(map(int, mentions))}
        return self.shown[-1]["id"]

    def did(self, act, to, **more):
        """A `react` has `id` and `emoji`, a `poke` has `person`, and a `withdraw` has `id`."""
        self.acts.append({"act": act, "to": int(to), **more})

    def expect(self, condition, objection):
        if not condition:
            self.objections.append(objection)

    def host(self, content):
        self.files[name := str(next(self.ids))] = base64.b64decode(content) if isinstance(content, str) else content
        return f"{self.url}/files/{name}"

    async def serve_file(self, request):
        return web.Response(body=self.files[request.match_info["name"]])


def hang_up(request):
    if request.transport:
        request.transport.abort()
    return web.Response()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


async def until(check, seconds=30):
    deadline = time.monotonic() + seconds
    while not check() and time.monotonic() < deadline:
        await asyncio.sleep(0.02)


async def until_listening(port):
    for _ in range(600):
        try:
            return (await asyncio.open_connection("127.0.0.1", port))[1].close()
        except OSError:
            await asyncio.sleep(0.05)
    raise TimeoutError(port)
