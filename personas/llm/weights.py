"""Reading a model's published weights without torch."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import safetensors
from numpy.typing import NDArray

Weight = NDArray[np.float32]


def read_weights(file: Path) -> Iterator[tuple[str, Weight]]:
    for name, stored in safetensors.deserialize(file.read_bytes()):  # type: ignore[no-untyped-call]
        if stored["dtype"] == "BF16":  # the upper half of a float32
            yield name, (np.frombuffer(stored["data"], "<u2").astype("<u4") << 16).view("<f4").reshape(stored["shape"])
        elif stored["dtype"] == "F32":
            yield name, np.frombuffer(stored["data"], "<f4").reshape(stored["shape"])
