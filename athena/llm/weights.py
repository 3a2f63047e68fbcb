"""Reading a model's published weights without torch."""

from collections.abc import Iterator
from pathlib import Path

import ml_dtypes  # noqa: F401  (it teaches numpy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Weight = NDArray[np.float32]


def read_weights(file: Path) -> Iterator[tuple[str, Weight]]:
    """One at a time, since a file can be larger than the machine's memory."""
    with safe_open(file, "numpy") as weights:
        for name in weights.offset_keys():
            yield name, weights.get_tensor(name).astype(np.float32)
