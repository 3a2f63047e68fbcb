"""The web process's socket, and the names that it answers to."""

import ipaddress
import os
import socket

from personas.errors import AthenaError


def listen(host: str, port: int) -> socket.socket:
    """Before anything starts, so that a taken port fails at once and early requests wait."""
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else str(error)
        raise AthenaError(
            f"Cannot listen on {host} port {port}: {cause}. Choose another with --host or --port."
        ) from None


def _is_every_address(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_unspecified
    except ValueError:
        return False


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def address(host: str, listener: socket.socket) -> str:
    return f"http://{'localhost' if _is_every_address(host) else _in_url(host)}:{listener.getsockname()[1]}"


def allow_host(host: str) -> None:
    os.environ.setdefault("ATHENA_ALLOWED_HOSTS", "*" if _is_every_address(host) else _in_url(host))
