"""Fetching model files from Hugging Face, with their size and progress reported."""

import io
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2
from django.conf import settings
from huggingface_hub import constants, hf_hub_download, set_client_factory
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, LocalEntryNotFoundError
from huggingface_hub.utils._http import hf_request_event_hook
from tqdm import tqdm

from athena.core import network
from athena.core.phrases import phrase
from personas.errors import AthenaError

# Xet transfers have a client and hosts of their own, and would pass by both the proxy rule and HF_ENDPOINT.
constants.HF_HUB_DISABLE_XET = True
set_client_factory(
    lambda: network.client(event_hooks={"request": [hf_request_event_hook]}, follow_redirects=True, timeout=None)
)


class HubRefused(AthenaError):
    """The hub answered, and the answer was no."""


def bytes_to_fetch(repository: str, names: Iterable[str]) -> int:
    """The size of those that are not here yet."""
    with _explained(repository):
        missing = (name for name in names if _cached(repository, name) is None)
        files = (hf_hub_download(repository, name, cache_dir=_cache(), dry_run=True) for name in missing)
        return sum(each.file_size or 0 for each in files)


def fetch(repository: str, name: str, report: Callable[[str], None]) -> Path:
    class Progress(tqdm):  # type: ignore[type-arg]
        reported_at = 0.0

        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            options.update(file=io.StringIO(), disable=False)
            super().__init__(*args, **options)

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if self.total and self.total > 1e6 and (time.monotonic() - self.reported_at > 2 or self.n == self.total):
                self.reported_at = time.monotonic()
                report(phrase("Fetching {} ({:,.0f} MB): {:.0%}", repository, self.total / 1e6, self.n / self.total))

    with _explained(repository):
        return _cached(repository, name) or Path(
            hf_hub_download(repository, name, cache_dir=_cache(), tqdm_class=Progress)
        )


def _cache() -> Path:
    return Path(settings.ATHENA_CACHE, "hub")


def _cached(repository: str, name: str) -> Path | None:
    try:
        return Path(hf_hub_download(repository, name, cache_dir=_cache(), local_files_only=True))
    except LocalEntryNotFoundError:
        return None


@contextmanager
def _explained(repository: str) -> Iterator[None]:
    try:
        yield
    except HFValidationError:
        raise AthenaError(f"{repository!r} is not the name of a repository on the model hub.") from None
    except (HfHubHTTPError, httpx2.HTTPError, OSError) as error:
        answer = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
        if answer is not None and answer.status_code in (401, 403, 404):
            raise HubRefused(phrase("The model hub refuses {} ({}).", repository, answer.status_code)) from None
        raise AthenaError(
            phrase(
                "Could not fetch {}: {}. HF_ENDPOINT can name a mirror of the hub.",
                repository,
                error.__cause__ or error,
            )
        ) from None
