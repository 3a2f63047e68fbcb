"""Choosing the local model, and getting its GGUF file: from the hub, by converting, or from the operator's disk."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from athena.core.file_locks import locked
from athena.core.phrases import phrase
from athena.llm import gguf_conversion, hub
from personas.errors import AthenaError

QWEN = "Qwen/Qwen3-1.7B-GGUF/Qwen3-1.7B-Q8_0.gguf"
SMOLLM = "HuggingFaceTB/SmolLM3-3B"
CONVERTED_SHARE = 0.53  # of the size of 16-bit weights
WORKING_MEMORY_GB = 1.6  # the window's cache, and the prompts that are kept
GB_A_SECOND = 5  # measured on two slow cores. Each token that it writes reads all the weights.

Report = Callable[[str], None]


@dataclass(frozen=True)
class ModelFile:
    name: str
    path: Path


def choose(report: Report) -> ModelFile:
    """A model that the operator named has no fallback."""
    if settings.ATHENA_LOCAL_MODEL:
        return _get(settings.ATHENA_LOCAL_MODEL, report)
    try:
        return _get(QWEN, report)
    except AthenaError as error:
        if not (isinstance(error, hub.HubRefused) or _converted(SMOLLM).exists()):
            raise
        report(f"{error} Falling back to {SMOLLM}.")
    return _get(SMOLLM, report)


def needs(name: str, *, download_gb: float, file_gb: float) -> str:
    return phrase(
        "{} is a download of {:.1f} GB and needs about {:.1f} GB of memory. "
        "On two slow cores it writes about {:.1f} tokens a second, and a first reply takes minutes.",
        name,
        download_gb,
        file_gb + WORKING_MEMORY_GB,
        GB_A_SECOND / file_gb,
    )


def _get(source: str, report: Report) -> ModelFile:
    path, parts = Path(source).expanduser(), source.split("/")
    if path.is_file():
        return ModelFile(path.stem, path)
    if source.startswith(("/", ".", "~")) or len(parts) < 2 or (len(parts) > 2) != source.endswith(".gguf"):
        raise AthenaError(
            f"ATHENA_LOCAL_MODEL is {source!r}, which is neither a file nor OWNER/REPOSITORY[/FILE.gguf]."
        )
    if len(parts) == 2:
        return ModelFile(parts[1], _convert(source, report))
    repository, file = "/".join(parts[:2]), "/".join(parts[2:])
    if size := hub.bytes_to_fetch(repository, [file]) / 1e9:
        report(needs(path.stem, download_gb=size, file_gb=size))
    return ModelFile(path.stem, hub.fetch(repository, file, report))


def _converted(repository: str) -> Path:
    return Path(settings.ATHENA_CACHE, "models", f"{repository.replace('/', '--')}-Q8_0.gguf")


def _convert(repository: str, report: Report) -> Path:
    def fetch(name: str) -> Path:
        return hub.fetch(repository, name, report)

    target = _converted(repository)
    target.parent.mkdir(parents=True, exist_ok=True)
    with locked(target.with_suffix(".lock")):
        if target.exists():
            return target
        names = gguf_conversion.weight_files(fetch)
        if size := hub.bytes_to_fetch(repository, names) / 1e9:
            report(needs(repository, download_gb=size, file_gb=size * CONVERTED_SHARE))
        for name in names:
            fetch(name)
        report(phrase("Converting {} for llama-server", repository))
        gguf_conversion.convert(fetch, target.with_suffix(".part"))
        return target.with_suffix(".part").rename(target)
