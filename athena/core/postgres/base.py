import time
from contextlib import suppress
from selectors import EVENT_READ, PollSelector
from typing import Any
from weakref import WeakKeyDictionary

import psycopg
from django.db.backends.postgresql import base

TRUSTED_SECONDS = 5

_last_taken = WeakKeyDictionary[Any, float]()


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """The pool's own check costs a round trip each time, and pauses ever longer at each dead connection."""
        while True:
            connection = super().get_new_connection(conn_params)
            if not self.pool or _is_alive(connection):
                return connection
            connection.close()
            self.pool.putconn(connection)


def _is_alive(connection: psycopg.Connection[Any]) -> bool:
    """A server that ends a connection says so, which leaves something to read. One that vanished says nothing."""
    idle_seconds, _last_taken[connection] = time.monotonic() - _last_taken.get(connection, 0), time.monotonic()
    with suppress(psycopg.OperationalError), PollSelector() as waiting:
        waiting.register(connection, EVENT_READ)
        if idle_seconds > TRUSTED_SECONDS or waiting.select(0):
            connection.execute("")
        return True
    return False
