"""Where one installation keeps its files."""

import hashlib
import os
import secrets
import tempfile
from dataclasses import dataclass
from pathlib import Path

from athena.core.file_locks import is_held

DEFAULT_PORT = 8000


def _folder(variable: str, *, for_root: str, xdg_variable: str, xdg_default: str) -> Path:
    if chosen := os.environ.get(variable):
        return Path(chosen).expanduser().resolve()
    if os.geteuid() == 0:
        return Path(for_root)  # PostgreSQL runs as another user, who cannot enter root's own folder
    return Path(os.environ.get(xdg_variable) or xdg_default, "athena").expanduser().resolve()


@dataclass(frozen=True)
class Home:
    path: Path
    cache: Path

    @classmethod
    def from_environment(cls) -> "Home":
        return cls(
            _folder(
                "ATHENA_HOME", for_root="/var/lib/athena", xdg_variable="XDG_DATA_HOME", xdg_default="~/.local/share"
            ),
            _folder(
                "ATHENA_CACHE", for_root="/var/cache/athena", xdg_variable="XDG_CACHE_HOME", xdg_default="~/.cache"
            ),
        )

    @property
    def run(self) -> Path:
        return self.path / "run"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def restoring(self) -> Path:
        """There only during a restore, or after one that was interrupted."""
        return self.path / "restoring"

    @property
    def sockets(self) -> Path:
        """Not under the home, because a socket's path has at most 107 bytes."""
        return Path("/tmp", f"athena-{os.geteuid()}-{hashlib.sha256(bytes(self.path)).hexdigest()[:12]}")

    @property
    def database_url(self) -> str:
        return f"postgres://athena@/athena?host={self.sockets}&port=5432"

    @property
    def redis_url(self) -> str:
        return f"unix://{self.sockets}/redis.sock"

    @property
    def address(self) -> str:
        """Where the console was last served."""
        file = self.run / "address"
        served = file.read_text() if file.exists() else f"http://127.0.0.1:{DEFAULT_PORT}"
        return os.environ.get("ATHENA_PUBLIC_URL", "").rstrip("/") or served

    @property
    def serve_lock(self) -> Path:
        return self.run / "serve.lock"

    @property
    def is_served(self) -> bool:
        """Whether `athena serve` is running for it."""
        return is_held(self.serve_lock)

    def secret_key(self) -> str:
        file = self.path / "secret.key"
        return file.read_text().strip() if os.access(file, os.R_OK) else ""

    def prepare(self) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in (self.run, self.logs, self.path / "workspaces"):
            folder.mkdir(mode=0o700, exist_ok=True)
        if not (self.path / "secret.key").exists():
            with tempfile.NamedTemporaryFile("w", dir=self.path) as draft:
                print(secrets.token_urlsafe(50), file=draft, flush=True)
                try:
                    os.link(draft.name, self.path / "secret.key")  # of two first starts, only one key wins
                except FileExistsError:
                    return
