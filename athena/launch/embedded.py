"""Sharing the embedded servers: whoever needs them first starts them, and whoever is last to leave stops them."""

import fcntl
import os
import shutil
from types import TracebackType
from typing import Self

from athena.core.file_locks import locked, try_lock
from athena.home import Home
from athena.launch.programs import Report
from athena.launch.servers import EmbeddedServer, Postgres, RedisServer


class EmbeddedServers:
    def __init__(self, home: Home, report: Report) -> None:
        self.home = home
        wanted: dict[str, type[EmbeddedServer]] = {"DATABASE_URL": Postgres, "REDIS_URL": RedisServer}
        self.servers = [kind(home, report) for variable, kind in wanted.items() if not os.environ.get(variable)]

    def __enter__(self) -> Self:
        self.users = (self.home.run / "users.lock").open("a")
        with locked(self.home.run / "servers.lock"):
            fcntl.flock(self.users, fcntl.LOCK_SH)
        try:
            self.ensure_running()
        except BaseException:
            self.__exit__(None, None, None)
            raise
        return self

    def ensure_running(self) -> None:
        with locked(self.home.run / "servers.lock"):
            for server in self.servers:
                server.ensure_running()

    def stopped(self) -> list[str]:
        return [server.bundle.title for server in self.servers if not server.process.find()]

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        with locked(self.home.run / "servers.lock"), self.users:
            if self.servers and try_lock(self.users):
                for server in self.servers:
                    server.stop()
                shutil.rmtree(self.home.sockets, ignore_errors=True)
