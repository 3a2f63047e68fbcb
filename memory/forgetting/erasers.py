"""Whatever stores text that was derived from chats registers an eraser here."""

from memory.forgetting.plan import ErasurePlan


class Eraser:
    def halt(self, persona_id: int) -> None:
        """Stop work in flight from storing anything more. Called first, and not for a preview."""

    def extend(self, plan: ErasurePlan) -> None:
        """Add what draws on the plan's messages and memories. Called until no eraser adds more. It changes nothing."""

    def erase(self, plan: ErasurePlan) -> None:
        """Called in the forgetting's transaction, before the messages and memories go."""


registered: list[Eraser] = []


def register(eraser: Eraser) -> None:
    registered.append(eraser)
