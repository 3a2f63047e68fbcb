"""The embedded PostgreSQL and Redis. Each listens on a Unix socket in a private folder, and on no TCP port."""

import os
import pwd
import shutil
import signal
import stat
import subprocess
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import psycopg
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from athena.home import Home
from athena.launch import processes, programs
from athena.launch.programs import Report
from personas.errors import AthenaError

START_SECONDS = 300  # recovery after a crash can be slow
ROOT_CACHE = Path("/var/cache/athena")


def _server_user() -> pwd.struct_passwd | None:
    """PostgreSQL refuses to run as root."""
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else None


def _is_reachable_by_others(folder: Path) -> bool:
    return all(part.stat().st_mode & stat.S_IXOTH for part in (folder, *folder.parents) if part.exists())


def _make_private(folder: Path) -> None:
    user = _server_user()
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid not in (os.geteuid(), user and user.pw_uid):
        raise AthenaError(f"{folder} belongs to another user. Run Athena as that user, or choose another ATHENA_HOME.")
    folder.chmod(0o700)
    if user:
        os.chown(folder, user.pw_uid, user.pw_gid)


class EmbeddedServer(ABC):
    bundle: programs.Bundle
    stop_signal = signal.SIGTERM

    def __init__(self, home: Home, report: Report) -> None:
        self.home = home
        self.report = report
        self.process = processes.Recorded(home.run, self.bundle.name)
        self.log = home.logs / f"{self.bundle.name}.log"

    def ensure_running(self) -> None:
        """One that outlived a killed supervisor is adopted."""
        if self.process.find() and not self._socket().exists() and not self._answers():
            self.stop()  # it is shutting down, or /tmp was cleaned under it
        if not self.process.find():
            _make_private(self.home.sockets)
            is_usable = _server_user() is None or _is_reachable_by_others(self.home.cache)
            self._start(programs.install(self.bundle, self.home.cache if is_usable else ROOT_CACHE, self.report))
        deadline = time.monotonic() + START_SECONDS
        while not self._answers():
            if not self.process.find() or time.monotonic() > deadline:
                raise self._failure()
            time.sleep(0.03)

    def stop(self) -> None:
        processes.stop([self.process], seconds=30, how=self.stop_signal)

    def _failure(self) -> AthenaError:
        last_lines = " ".join(self.log.read_text(errors="replace").splitlines()[-3:])
        return AthenaError(f"{self.bundle.title} did not start. {self.log} ends: {last_lines}")

    def _launch(self, command: list[str | Path], *, cwd: Path, wait: bool = False) -> None:
        options: dict[str, Any] = {"cwd": cwd, "env": {"PATH": os.defpath, "LC_ALL": "C"}}
        if user := _server_user():
            options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        with self.log.open("ab") as log:
            if not wait:
                self.process.start(command, stdout=log, stderr=log, **options)
            elif subprocess.run(command, stdout=log, stderr=log, check=False, **options).returncode:
                raise self._failure()

    @abstractmethod
    def _socket(self) -> Path: ...

    @abstractmethod
    def _start(self, bin_folder: Path) -> None: ...

    @abstractmethod
    def _answers(self) -> bool: ...


class Postgres(EmbeddedServer):
    bundle = programs.POSTGRES
    stop_signal = signal.SIGINT  # its "fast" shutdown: ends sessions and writes a checkpoint
    settings = {
        "listen_addresses": "",
        "max_connections": "150",
        "timezone": "UTC",
        "jit": "off",
        "random_page_cost": "1.1",
        "log_min_error_statement": "panic",  # statements hold what people said
        "log_error_verbosity": "terse",
        "log_checkpoints": "off",
    }

    def ensure_running(self) -> None:
        super().ensure_running()
        with self._connect() as connection:
            if not connection.execute("SELECT 1 FROM pg_database WHERE datname = 'athena'").fetchone():
                connection.execute("CREATE DATABASE athena")

    def _start(self, bin_folder: Path) -> None:
        data = self.home.path / "postgres"
        if not data.exists():
            self._create(bin_folder, data)
        _make_private(data)
        self._clear_after_crash(data)
        settings = self.settings | {"unix_socket_directories": str(self.home.sockets)}
        flags = [f"--{name}={value}" for name, value in settings.items()]
        self._launch([bin_folder / "postgres", "-D", self._way_into(data), *flags], cwd=data)

    def _create(self, bin_folder: Path, data: Path) -> None:
        """Built aside and renamed, so that an interrupted first start leaves nothing half made."""
        draft = data.with_suffix(".new")
        self._clear_after_crash(draft)
        shutil.rmtree(draft, ignore_errors=True)
        _make_private(draft)
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        flags = ["--username=athena", "--auth=trust", *locale]
        self._launch([bin_folder / "initdb", "-D", self._way_into(draft), *flags], cwd=draft, wait=True)
        draft.rename(data)

    def _way_into(self, data: Path) -> str:
        """Under root the server's user may not pass through the home's parents, but it can start inside the folder."""
        return "/proc/self/cwd" if _server_user() and Path("/proc/self/cwd").exists() else str(data)

    def _clear_after_crash(self, data: Path) -> None:
        """Workers of a killed postmaster keep its shared memory, and its lock files may name a reused id."""
        if (data / "postmaster.pid").exists():
            found = psutil.process_iter(["name", "cwd"])
            ours = [each for each in found if each.info == {"name": "postgres", "cwd": str(data)}]
            processes.end(ours, seconds=10, how=signal.SIGQUIT)
            (data / "postmaster.pid").unlink(missing_ok=True)
        Path(f"{self._socket()}.lock").unlink(missing_ok=True)

    def _socket(self) -> Path:
        return self.home.sockets / ".s.PGSQL.5432"

    def _connect(self) -> psycopg.Connection:
        return psycopg.connect(
            host=str(self.home.sockets), port=5432, user="athena", dbname="postgres", autocommit=True
        )

    def _answers(self) -> bool:
        with suppress(psycopg.OperationalError), self._connect():
            return True
        return False


class RedisServer(EmbeddedServer):
    bundle = programs.REDIS

    def _start(self, bin_folder: Path) -> None:
        flags: list[str | Path] = ["--port", "0", "--unixsocket", self._socket(), "--save", "", "--appendonly", "no"]
        self._launch([bin_folder / "redis-server", *flags], cwd=self.home.sockets)

    def _socket(self) -> Path:
        return self.home.sockets / "redis.sock"

    def _answers(self) -> bool:
        with suppress(RedisError), Redis(unix_socket_path=str(self._socket()), retry=Retry(NoBackoff(), 0)) as client:
            return bool(client.ping())
        return False
