"""Our server, before an application that writes 200 MiB at once. It ends with how many MiB its peak memory rose."""

import resource
import socket
import sys

import django


def peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)


async def application(scope, receive, send):
    is_http, before = scope["type"] == "http", peak()

    def saying(text, more):
        body = {"type": "http.response.body", "body": text.encode(), "more_body": more}
        return body if is_http else {"type": "websocket.send", "text": text}

    await send({"type": "http.response.start", "status": 200} if is_http else {"type": "websocket.accept"})
    for _ in range(400):
        await send(saying(" " * (1 << 19), more=True))
    await send(saying(str(peak() - before), more=False))


if __name__ == "__main__":
    django.setup()
    from athena.api.server import BoundedServer

    listener = socket.create_server(("127.0.0.1", 0))
    BoundedServer(application, listener, lambda: print(listener.getsockname()[1], flush=True)).run()
