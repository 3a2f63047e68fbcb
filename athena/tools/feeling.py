import math
from typing import Any

from pydantic import Field, field_validator

from athena.mind.registry import Arguments


class WithFeeling(Arguments):
    """She reports a feeling in the call that she is making anyway, so it costs no call of its own."""

    valence: float | None = Field(None, description="How this felt, -1 to 1.")
    arousal: float | None = Field(None, description="How stirring, 0 to 1.")

    @field_validator("valence", "arousal", mode="before")
    @classmethod
    def _never_spoil_the_call(cls, value: Any) -> float | None:
        try:
            return number if math.isfinite(number := float(value)) else None
        except (TypeError, ValueError, OverflowError):
            return None
