"""While it holds, this process looks up no name, starts no program, and connects only where it is told that it may."""

import os
import sys
from contextlib import contextmanager
from functools import cache

_CONNECTING = {"socket.connect", "socket.sendto", "socket.sendmsg"}
_LOOKING_UP = {"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo"}
_STARTING = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "os.forkpty"}
_WATCHED = _CONNECTING | _LOOKING_UP | _STARTING
_allowed = []


def _check(event, arguments):
    if event not in _WATCHED or not _allowed:
        return
    ports, sockets = _allowed[-1]
    if event in _LOOKING_UP:
        is_allowed = arguments[0] == "127.0.0.1" and event == "socket.getaddrinfo"  # a number, so nobody is asked
    elif event in _CONNECTING and isinstance(place := arguments[1], tuple):
        is_allowed = place[0] == "127.0.0.1" and place[1] in ports
    else:
        is_allowed = event in _CONNECTING and (place is None or os.fsdecode(place) in sockets)
    if not is_allowed:
        raise PermissionError(f"The tests allow no {event} but to their own stand-ins.")


@cache
def _watch():
    sys.addaudithook(_check)  # Python calls it before the act, in every thread, whichever library acts


@contextmanager
def confined(*, ports, sockets):
    _watch()
    _allowed.append((ports, sockets))
    try:
        yield
    finally:
        _allowed.pop()
