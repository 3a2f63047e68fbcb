"""A cheaper way into Django for the two routes that an adapter calls for every message.

Django's ASGI handler starts a thread for each request and changes threads several times, which costs as much as
storing the message. These requests never wait, so they share a few threads. The middleware and views are the same.
"""

import re
from io import BytesIO
from typing import Any

from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.wsgi import WSGIHandler

from athena.core.database import in_database

_ROUTES = re.compile(r"/api/v1/(messages|outbox/[^/]+/receipt)/")


class ShortRequests:
    def __init__(self, application: Any) -> None:
        self.application, self.respond = application, in_database(WSGIHandler().get_response)

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["method"] != "POST" or not _ROUTES.fullmatch(scope["path"]):
            await self.application(scope, receive, send)
            return
        body, event = BytesIO(), dict[str, Any](more_body=True)
        while event.get("more_body"):
            if (event := await receive())["type"] == "http.disconnect":
                return
            body.write(event.get("body", b""))
        body.seek(0)
        response = await self.respond(ASGIRequest(scope, body))
        headers = [(name.encode("ascii"), value.encode("latin-1")) for name, value in response.items()]
        await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
        await send({"type": "http.response.body", "body": response.content})
