"""Keeping within a platform's rates."""

from collections import deque
from collections.abc import Sequence

from channels_app.platforms.description import Rate

_MARGIN = 1.05  # the platform counts by arrival, and one message may travel faster than the last


class Pace:
    def __init__(self, rates: Sequence[Rate]) -> None:
        self.rates = rates
        self.sent: deque[float] = deque(maxlen=max((rate.messages for rate in rates), default=0))

    def wait(self, now: float) -> float:
        """Seconds until one more may go."""
        full = (rate for rate in self.rates if len(self.sent) >= rate.messages)
        return max([0, *(self.sent[-rate.messages] + rate.seconds * _MARGIN - now for rate in full)])

    def note(self, now: float) -> None:
        self.sent.append(now)
