"""`python -m peers NAME`: plays one platform on loopback, and prints the address at which a test directs it."""

import asyncio
import importlib
import socket
import sys

from aiohttp import web


async def main(name):
    listener = socket.create_server(("127.0.0.1", 0))
    peer = importlib.import_module(f"peers.{name}").Peer(f"http://127.0.0.1:{listener.getsockname()[1]}")

    async def control(request):
        return web.json_response(await getattr(peer, request.match_info["name"])(**await request.json()))

    app = web.Application(client_max_size=1 << 25)
    app.add_routes([web.post("/control/{name}", control), web.get("/files/{name}", peer.serve_file), *peer.routes()])
    await (runner := web.AppRunner(app)).setup()
    await web.SockSite(runner, listener).start()
    try:
        await peer.start()
        print(f"Listening at {peer.url}", flush=True)
        await asyncio.to_thread(sys.stdin.read)  # so that it ends with the tests, however they end
    finally:
        peer.stop()


asyncio.run(main(sys.argv[1]))
