"""A cheaper way into Django for the two routes that an adapter calls for every message.

Django's ASGI handler starts a thread for each request and changes threads several times, which costs as much as
storing the message. These requests share a few threads instead, with the same middleware and views. If those are
all busy, as when they wait for a forgetting to end, a request takes the usual way.
"""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from typing import Any

from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.wsgi import WSGIHandler

from athena.core.database import then_releasing

_ROUTES = re.compile(r"/api/v1/(messages|outbox/[^/]+/receipt)/")
THREADS = 4


class ShortRequests:
    def __init__(self, application: Any) -> None:
        self.application, self.django = application, WSGIHandler()
        self.threads, self.places = ThreadPoolExecutor(THREADS, "short-requests"), asyncio.Semaphore(THREADS)

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["method"] != "POST" or not _ROUTES.fullmatch(scope["path"]) or self.places.locked():
            await self.application(scope, receive, send)
            return
        body, event = BytesIO(), dict[str, Any](more_body=True)
        while event.get("more_body"):
            if (event := await receive())["type"] == "http.disconnect":
                return
            body.write(event.get("body", b""))
        body.seek(0)
        async with self.places:
            answering = self.threads.submit(then_releasing, self.django.get_response, ASGIRequest(scope, body))
            response = await asyncio.wrap_future(answering)
        headers = [(name.encode("ascii"), value.encode("latin-1")) for name, value in response.items()]
        await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
        await send({"type": "http.response.body", "body": response.content})
