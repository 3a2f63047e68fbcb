"""Programs from conda-forge, installed once into the cache."""

import asyncio
import hashlib
import os
import re
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from athena.core.file_locks import locked
from personas.errors import AthenaError

Report = Callable[[str], None]


@dataclass(frozen=True)
class Bundle:
    name: str
    title: str
    packages: tuple[str, ...]


# A database opens only under its own major version, so a new one needs an upgrade step for users' data.
POSTGRES = Bundle("postgres", "PostgreSQL with pgvector", ("postgresql 18.*", "pgvector >=0.8"))
REDIS = Bundle("redis", "Redis", ("redis-server >=7",))
LLAMA = Bundle("llama", "llama.cpp", ("llama.cpp * cpu*",))


def install(bundle: Bundle, cache: Path, report: Report) -> Path:
    """Return the bundle's bin folder."""
    wanted = hashlib.sha256(repr(bundle.packages).encode()).hexdigest()[:8]
    prefix = cache / "programs" / f"{bundle.name}-{wanted}"
    marker = prefix / "installed-at"  # the programs have their path baked in, so a moved cache is installed again

    def is_installed() -> bool:
        return marker.exists() and marker.read_text() == str(prefix)

    if not is_installed():
        with _readable_by_all():
            prefix.parent.mkdir(parents=True, exist_ok=True)
            with locked(prefix.parent / "install.lock"):
                if not is_installed():
                    shutil.rmtree(prefix, ignore_errors=True)
                    asyncio.run(_fetch(bundle, prefix, cache / "conda", report))
                    marker.write_text(str(prefix))
    return prefix / "bin"


@contextmanager
def _readable_by_all() -> Iterator[None]:
    """Under root, another user runs these programs."""
    before = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(before)


async def _fetch(bundle: Bundle, prefix: Path, downloads: Path, report: Report) -> None:
    import rattler

    from athena.core.network import conda

    mirror = os.environ.get("ATHENA_CONDA_MIRROR", "").strip()
    if mirror and not re.fullmatch(r"https?://[^\s@]+", mirror):
        raise AthenaError("ATHENA_CONDA_MIRROR must be an http(s) address with no key in it.")
    try:
        channel = rattler.Channel(mirror or "conda-forge")
        client = conda.client_for(channel.base_url)
        records = await rattler.solve(
            [channel],
            bundle.packages,
            gateway=rattler.Gateway(cache_dir=downloads / "index", client=client),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        progress: Any = _Progress(bundle.title, {r.name.normalized: r.size or 0 for r in records}, report)
        await rattler.install(
            records, prefix, cache_dir=downloads / "packages", client=client, show_progress=False, reporter=progress
        )
    except Exception as error:  # rattler's errors share no base class
        cause = f"Could not fetch {bundle.title} from conda-forge: {str(error).rstrip('.')}."
        raise AthenaError(f"{cause} ATHENA_CONDA_MIRROR can name a mirror of it.") from None


class _Progress:
    """Hears from rattler's threads, and reports each quarter of the download."""

    def __init__(self, title: str, sizes: dict[str, int], report: Report) -> None:
        self.heading = f"Fetching {title} from conda-forge ({sum(sizes.values()) / 1e6:.0f} MB)"
        self.sizes = sizes
        self.report = report
        self.names: dict[int, str] = {}
        self.received: dict[int, int] = {}
        self.quarters = 0
        self.lock = threading.Lock()
        report(self.heading)

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        self.names[operation] = package_name
        return operation

    def on_download_start(self, operation: int) -> int:
        return operation

    def on_download_progress(self, operation: int, progress: int, total: int | None) -> None:
        with self.lock:
            self.received[operation] = progress
            quarters = min(4 * sum(self.received.values()) // max(sum(self.sizes.values()), 1), 4)
            if quarters > self.quarters:
                self.quarters = quarters
                self.report(f"{self.heading}: {quarters * 25}%")

    def on_populate_cache_complete(self, operation: int) -> None:
        self.on_download_progress(operation, self.sizes.get(self.names[operation], 0), None)

    def __getattr__(self, other_event: str) -> Callable[..., int]:
        return lambda *_: 0
