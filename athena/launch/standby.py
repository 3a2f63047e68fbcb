"""What the supervisor does during a restore. Requests wait, unless it was interrupted: then they get one page."""

import select
import socket
import time
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

from athena.home import Home
from athena.launch import restore_pause


class _Handler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, *_: Any) -> None:
        pass  # an address may hold a token


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True

    def __init__(self, listener: socket.socket) -> None:
        super().__init__(("", 0), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket, (self.server_name, self.server_port, *_) = listener, listener.getsockname()
        self.timeout = 0
        self.setup_environ()

    def handle_error(self, *_: Any) -> None:
        pass  # a caller who hung up


def wait(home: Home, listener: socket.socket) -> None:
    from athena.console.settings import interrupted
    from athena.upkeep.backups import console_restore

    server = _Server(listener)
    server.set_app(interrupted.application)
    while restore_pause.is_asked(home):
        if select.select([listener], [], [], 0.2)[0]:
            # In this order: a restore that ends removes its folder, and then lets go of its lock.
            if console_restore.is_under_way(home) or not restore_pause.is_asked(home):
                time.sleep(0.2)
            else:
                server.handle_request()
