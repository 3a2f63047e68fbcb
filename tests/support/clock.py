"""A controlled clock, with the test playing beat and both workers."""

from datetime import timedelta

from django.utils import timezone

from athena.mind import sweep
from athena.mind.turn import runner
from memory.consolidation import service


class Clock:
    def __init__(self, traveller):
        self.traveller = traveller

    def tick(self):
        for _ in range(3):  # one turn can set off another
            sweep.sweep()
            if not (lanes := list(runner.unattended_lanes())):
                break
            for lane in lanes:
                runner.run_lane(*lane)
        for _ in range(10):
            if not (due := list(service.due_channels())):
                break
            for channel_id in due:
                service.tend(channel_id)

    def jump(self, **duration):
        self.traveller.shift(timedelta(**duration))
        self.tick()

    def jump_to(self, moment):
        assert moment >= timezone.now()
        self.traveller.move_to(moment)
        self.tick()
