from contextlib import suppress
from typing import Any

import psycopg
from django.db.backends.postgresql import base
from psycopg.pq import ExecStatus


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """The pool's own check pauses ever longer at each dead connection, and after a restart all are dead."""
        while True:
            connection = super().get_new_connection(conn_params)
            if not self.pool:
                return connection
            with suppress(psycopg.OperationalError):
                if connection.pgconn.exec_(b"").status == ExecStatus.EMPTY_QUERY:
                    return connection
            connection.close()
            self.pool.putconn(connection)

    def _configure_connection(self, connection: Any) -> bool:
        # Or each prepared statement would be planned six times on every connection.
        connection.execute("SET plan_cache_mode = force_generic_plan")
        super()._configure_connection(connection)  # type: ignore[misc]
        return True
