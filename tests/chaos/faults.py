"""What a chaos run does to Athena. It signals only processes that it started, or their children."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

from tests.support.installation import eventually


def kill(word):
    def fault(run):
        victim = eventually(lambda: run.athena.child(word), 60)
        if word == "turns":
            _in_mid_turn(run)
        victim.kill()

    return fault


def spoil_the_model(how):
    def fault(run):
        _in_mid_turn(run)
        run.mind.fault = how
        time.sleep(4)
        run.mind.fault = None

    return fault


def freeze_a_worker(run):
    """For longer than its leases last, while another takes over. Then it wakes with its old replies in hand."""
    options = run.athena.options | {"stdin": subprocess.PIPE, "stderr": subprocess.DEVNULL, "start_new_session": True}
    options["env"] = options["env"] | {"DJANGO_SETTINGS_MODULE": "athena.settings"}
    victim = eventually(lambda: run.athena.child("turns"), 60)
    _in_mid_turn(run)
    with subprocess.Popen([sys.executable, "-m", "athena.launch.roles", "turns"], **options):
        victim.suspend()
        try:
            time.sleep(22)
        finally:
            with suppress(psutil.Error):
                victim.resume()
        time.sleep(2)


def _in_mid_turn(run):
    run.mind.thinking.clear()
    assert run.mind.thinking.wait(60), "No turn began within 60 s."
    time.sleep(run.dice.uniform(0, 0.7))


FAULTS = {
    "kill the web process": kill("web"),
    "kill a worker in mid-turn": kill("turns"),
    "kill the gateway": kill("gateway"),
    "kill and empty Redis": kill("redis-server"),
    "kill PostgreSQL": kill("bin/postgres"),
    "the model hangs": spoil_the_model("hang"),
    "the model fails": spoil_the_model("fail"),
    "the model cuts its stream": spoil_the_model("cut"),
    "freeze a worker": freeze_a_worker,
}
