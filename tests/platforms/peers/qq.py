"""QQ itself, behind either bridge: its groups, their members and bans, and what was said."""

import time
from collections import defaultdict

from peers.base import HER, Base


class Failed(Exception):
    """QQ refused."""


def segment(kind, /, **data):
    return {"type": kind, "data": data}


class QQ(Base):
    def __init__(self, url):
        super().__init__(url)
        self.groups = defaultdict(lambda: {HER: {"name": "Marit", "role": "member", "muted_until": 0}})
        self.hushed, self.messages, self.logs, self.is_online = set(), {}, {}, True
        self.calls, self.unanswered = [], ()

    async def member(self, person, group, name=None, role=None):
        """Someone is in the group, with no event. The name is Ann until one is given."""
        known = self.groups[group].setdefault(person, {"name": "Ann", "role": "member", "muted_until": 0})
        known.update({key: value for key, value in (("name", name), ("role", role)) if value})
        return known

    async def ignore(self, actions):
        """Never answer these."""
        self.unanswered = actions

    async def report(self):
        return await super().report() | {"calls": self.calls}

    def note_ban(self, group, person, seconds):
        """With no person, of everyone."""
        if person:
            self.groups[group][person]["muted_until"] = int(time.time()) + seconds if seconds else 0
        else:
            (self.hushed.add if seconds else self.hushed.discard)(group)

    def fault_in(self, group):
        """Of this send. One that stops it is raised."""
        fault, her = self.next_fault(), self.groups[group][HER]
        is_muted = her["muted_until"] > time.time() or (group in self.hushed and her["role"] == "member")
        if fault in ("busy", "refuse") or is_muted:
            raise Failed("发送太频繁" if fault == "busy" else "she is banned")
        return fault

    def name_of(self, person, group):
        return self.groups[group].get(int(person), {}).get("name", person)
