"""The default embedder: a small multilingual model on onnxruntime."""

import shutil
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from athena.core.phrases import phrase

REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
MAX_TOKENS = 320
_VOCABULARY = "sentencepiece.bpe.model"
_START, _END, _UNKNOWN = 0, 2, 3  # XLM-RoBERTa's own ids; every other id is SentencePiece's plus one
_loading = threading.Lock()
_begun = threading.local()
_helpers = ThreadPoolExecutor(2, "embedder")


def _folder() -> Path:
    return Path(settings.ATHENA_CACHE, "models", "granite-embedding-107m-multilingual-int8")


def is_installed() -> bool:
    return _folder().exists()


def install(report: Callable[[str], None]) -> None:
    from athena.llm import hub, onnx_conversion

    with _loading:
        if is_installed():
            return
        files = {name: hub.fetch(REPOSITORY, name, report) for name in (_VOCABULARY, *onnx_conversion.SOURCE_FILES)}
        report(phrase("Converting the embedding model"))
        _folder().parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_folder().parent) as scratch:
            draft = Path(scratch, "model")
            draft.mkdir()
            onnx_conversion.convert(files, draft)
            shutil.copyfile(files[_VOCABULARY], draft / _VOCABULARY)
            if not is_installed():  # another installation may share this cache
                draft.rename(_folder())


def begin(texts: list[str]) -> None:
    """A hint that `embed` will be asked for these. The model runs outside Python's lock."""
    _begun.futures = {text: _helpers.submit(_embed, text) for text in texts}


def embed(text: str) -> NDArray[np.float32]:
    future: Future[NDArray[np.float32]] | None = getattr(_begun, "futures", {}).pop(text, None)
    return future.result() if future else _embed(text)


def _embed(text: str) -> NDArray[np.float32]:
    with _loading:
        model = _load(_folder())
    return model.embed(text)


class _Model:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        import sentencepiece

        # SentencePiece, because the `tokenizers` package needs 360 MB in each process for this vocabulary.
        self.vocabulary = sentencepiece.SentencePieceProcessor(str(folder / _VOCABULARY))
        self.words, self.scales, self.positions = (
            np.load(folder / f"{name}.npy", mmap_mode="r") for name in ("words", "word_scales", "positions")
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False
        self.encoder = onnxruntime.InferenceSession(folder / "encoder.onnx", options, ["CPUExecutionProvider"])

    def embed(self, text: str) -> NDArray[np.float32]:
        """One text at a time: 8-bit scaling is shared by a batch, so its vector would depend on its company."""
        pieces = self.vocabulary.encode(text[: MAX_TOKENS * 8])[:MAX_TOKENS]
        ids = [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]
        tokens = self.words[ids] * self.scales[ids] + self.positions[: len(ids)]
        return np.asarray(self.encoder.run(None, {"tokens": tokens[None]})[0][0, 0])


@cache
def _load(folder: Path) -> _Model:
    return _Model(folder)
