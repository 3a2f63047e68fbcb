"""The product as a user runs it: `athena serve` and the commands, in processes of their own."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from subprocess import PIPE

import httpx2
import psutil
import psycopg

from athena.home import Home
from athena.launch.processes import Recorded, is_alive

ROOT = Path(__file__).resolve().parents[2]
_ids = count()


def eventually(check, seconds=40):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"{check} stayed false for {seconds} s"
        time.sleep(0.05)
    return result


def copy_database(data, home):
    home.mkdir(mode=0o700, exist_ok=True)
    subprocess.run(["cp", "-Rp", data, home / "postgres"], check=True)  # shutil would not keep the owner


class Installation:
    def __init__(self, folder, *, data=None, program=(sys.executable, ROOT / "manage.py"), user=None, **environment):
        """With `data`, the `migrated` fixture, it need not make its tables."""
        self.home, self.log, self.program = folder / "home", folder / "serve.log", list(program)
        inherited = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        self.options = {"env": inherited | {"ATHENA_HOME": str(self.home), **environment}, "cwd": folder, "user": user}
        self.process = None
        if data:
            copy_database(data, self.home)

    def run(self, *arguments):
        return subprocess.run([*self.program, *arguments], capture_output=True, text=True, timeout=300, **self.options)

    def output(self, *arguments):
        result = self.run(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def start(self, port=0):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*self.program, "serve", "--port", str(port)], stdout=log, stderr=log, **self.options
            )
        threading.Thread(target=self._keep_from_starving, args=[self.process], daemon=True).start()
        eventually(lambda: "Sign in" in self.log.read_text() or self.process.poll() is not None, 300)
        assert self.process.poll() is None, self.log.read_text()
        self.url, self.port = re.search(r"running at (http://127\.0\.0\.1:(\d+))", self.log.read_text()).groups()
        self.link = re.search(r"Sign in.* (\S+)", self.log.read_text())[1]
        return self

    def _keep_from_starving(self, supervisor):
        """The background worker takes only processor time that nobody else wants, and the tests leave none."""
        while supervisor.poll() is None:
            if worker := Recorded(self.home / "run", "background").find():
                with suppress(OSError):
                    Path(f"/proc/{worker.pid}/autogroup").write_text("0")
            time.sleep(0.25)

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM)
            self.process.wait(60)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def query(self, sql, *values):
        with psycopg.connect(Home(self.home, self.home).database_url) as database:
            return database.execute(sql, values).fetchall()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def child(self, word):
        """One of the supervisor's own children, by a word of its command."""
        children = filter(is_alive, psutil.Process(self.process.pid).children())
        return next((child for child in children if word in " ".join(child.cmdline())), None)

    def client(self, *token_arguments):
        token = self.output("token", *(token_arguments or ["tests", "--scope", "operator"])).split()[-1]
        return Api(self.url, token)


class WarmInstallation(Installation):
    """For tests that give many commands. Each is still a process, but is spared two seconds of imports."""

    forker = None

    def run(self, *arguments):
        if self.forker is None:
            command = [sys.executable, "-P", ROOT / "tests/support/forker.py"]
            self.forker = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True, **self.options)
        print(json.dumps(arguments), file=self.forker.stdin, flush=True)
        return subprocess.CompletedProcess(arguments, *json.loads(self.forker.stdout.readline()))

    def __exit__(self, *_):
        self.stop()
        if self.forker:
            self.forker.communicate()


class Api(httpx2.Client):
    def __init__(self, url, token):
        super().__init__(
            base_url=f"{url}/api/v1/", headers={"Authorization": f"Bearer {token}"}, timeout=120, trust_env=False
        )
        self.token = token

    def say(self, channel, text, **fields):
        message = {"persona": "marit", "channel": channel, "kind": "private", "id": f"m{next(_ids)}", "text": text}
        return self.post("messages/", json=message | {"sender": {"id": "ann", "name": "Ann"}} | fields)

    def replies(self, platform, wait=60):
        return [
            each["text"] for each in self.get("outbox/", params={"platform": platform, "wait": wait}).json()["results"]
        ]

    def turns(self, channel):
        return self.get("turns/", params={"channel": channel}).json()["results"]
