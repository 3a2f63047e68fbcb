"""One command under bubblewrap. Its files go in and come back as a tar, so it writes only to a tmpfs of fixed size."""

import os
import pwd
import selectors
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, Any

import psutil
from django.conf import settings

from athena.core import storage
from athena.core.language import tr, tr_phrase
from athena.core.phrases import phrase
from personas.errors import AthenaError

MEMORY_BYTES, TMP_BYTES, OUTPUT_BYTES, PROCESSES = 1 << 30, 64 << 20, 1 << 20, 64
_STARTED = b"\x01"
_SCRIPT = f"""
tar -x --no-same-owner || exit
printf '\\001' >&2
(ulimit -u {PROCESSES} 2>/dev/null || ulimit -p {PROCESSES}; exec sh -c "$1") </dev/null >&2
status=$?
kill -9 -1 2>/dev/null
chmod -R u+rX . && tar -c --hard-dereference .
exit $status
"""


@dataclass(frozen=True)
class Ran:
    output: str
    exit_code: int | None = None
    files: bytes = b""  # a tar
    stopped: str = ""  # why it was ended


def run(command: str, files: IO[bytes], *, seconds: float, room: int) -> Ran:
    pipes: dict[str, Any] = {"stdin": files, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [*_bubblewrap(room), "sh", "-c", _SCRIPT, "sh", command], **pipes, **_unprivileged()
    ) as process:
        try:
            packed, output, stopped = _watch(process, seconds, 2 * room)
        except BaseException:
            process.kill()
            raise
        if stopped:
            process.kill()
    _, has_started, text = output.partition(_STARTED)
    if not (has_started or stopped):
        raise AthenaError(tr_phrase("The sandbox could not start: {}", output[:300].decode(errors="replace").strip()))
    said = text.decode(errors="replace")
    return Ran(said, stopped=stopped) if stopped else Ran(said, process.returncode, packed)


@cache
def is_installed() -> bool:
    return shutil.which("bwrap") is not None


def problem() -> str:
    """Why no command can run here; empty if one can."""
    if not is_installed():
        return phrase("bubblewrap is not installed. Install the package bubblewrap, and restart Athena.")
    with tempfile.TemporaryFile() as nothing:
        nothing.write(bytes(10240))
        nothing.seek(0)
        try:
            return run("true", nothing, seconds=10, room=1 << 20).stopped
        except (AthenaError, OSError) as error:
            return str(error)


def _bubblewrap(room: int) -> list[str]:
    arguments = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent", "--new-session"]
    arguments += ["--cap-drop", "ALL", "--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"]
    for folder in ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"):
        arguments += ["--ro-bind-try", folder, folder]
    for ours in sorted({Path(settings.ATHENA_HOME), Path(settings.ATHENA_CACHE), storage.folder()}):
        arguments += ["--size", "4096", "--tmpfs", str(ours.resolve())] * ours.resolve().is_relative_to("/usr")
    for size, folder in ((TMP_BYTES, "/tmp"), (room, "/workspace")):
        arguments += ["--size", str(size), "--tmpfs", folder]
    return [*arguments, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/workspace", "--"]


def _unprivileged() -> dict[str, Any]:
    """No limit on processes binds root."""
    options = {"cwd": "/", "env": {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": "/workspace", "LANG": "C.UTF-8"}}
    nobody = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
    return options | ({"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []} if nobody else {})


def _watch(process: "subprocess.Popen[bytes]", seconds: float, most_packed: int) -> tuple[bytes, bytes, str]:
    packed, output, stopped = bytearray(), bytearray(), ""
    deadline, weigh_at = time.monotonic() + seconds, 0.0
    with selectors.DefaultSelector() as pipes:
        for pipe, kept in ((process.stdout, packed), (process.stderr, output)):
            pipes.register(pipe or -1, selectors.EVENT_READ, kept)
        while pipes.get_map() and not stopped:
            for key, _ in pipes.select(0.1):
                block = os.read(key.fd, 1 << 16)
                key.data.extend(block) if block else pipes.unregister(key.fd)
            if (now := time.monotonic()) > deadline:
                stopped = tr("It ran for more than {:g} seconds.", seconds)
            elif len(output) > OUTPUT_BYTES or len(packed) > most_packed:
                stopped = tr("It wrote too much.")
            elif now > weigh_at:
                weigh_at = now + 0.1
                stopped = tr("It used more than {} MiB of memory.", MEMORY_BYTES >> 20) * (
                    _memory_of(process.pid) > MEMORY_BYTES
                )
    return bytes(packed), bytes(output), stopped


def _memory_of(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                total += child.memory_info().rss
    return total
