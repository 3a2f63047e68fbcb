"""Starting a peer in the peers' own environment, and directing it."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import httpx2

from athena.core.file_locks import locked
from athena.home import Home
from tests.support.installation import eventually

HERE = Path(__file__).parent
PINS = HERE / "peers/requirements.txt"
TELEGRAM_SERVER = "telegram-test-api@4.2.1"


def peers_python():
    """Installed once, into the cache."""
    folder = Home.from_environment().cache / f"test-peers-{hashlib.sha256(PINS.read_bytes()).hexdigest()[:8]}"
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / "install.lock"):
        if not (folder / "installed").exists():
            subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
            pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
            subprocess.run([*pip, "install", "--quiet", "--no-compile", "-r", PINS], check=True)
            (folder / "installed").touch()
        if shutil.which("npm") and not (folder / "node_modules/telegram-test-api").exists():
            subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", folder, TELEGRAM_SERVER], check=True)
    return folder / "bin/python"


class Peer:
    """Its methods are those of the class in `peers/`."""

    def __init__(self, name, folder):
        self.name, self.log = name, folder / f"{name}.log"
        with self.log.open("w") as log:
            command = [peers_python(), "-m", "peers", name]
            self.process = subprocess.Popen(command, cwd=HERE, stdin=subprocess.PIPE, stdout=log, stderr=log)
        eventually(lambda: "Listening at" in self.log.read_text() or self.process.poll() is not None, 90)
        assert self.process.poll() is None, self.log.read_text()
        url = self.log.read_text().partition("Listening at ")[2].split()[0]
        self.client = httpx2.Client(base_url=f"{url}/control/", trust_env=False, timeout=60)

    def __getattr__(self, name):
        def direct(**arguments):
            response = self.client.post(name, json=arguments)
            assert response.status_code == 200, self.log.read_text()[-3000:]
            return response.json()

        return direct

    def has_shown(self, count):
        eventually(lambda: len(self.report()["shown"]) >= count, 20)
        return self.report()["shown"]

    def close(self):
        self.client.close()
        self.process.terminate()
        self.process.wait()
        self.process.stdin.close()
