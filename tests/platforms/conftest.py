import shutil
from contextlib import contextmanager
from itertools import count

import pytest

from tests.platforms.peering import Peer
from tests.support.installation import ROOT, WarmInstallation, eventually
from tests.support.packages import install_example
from tests.support.serving import serving

_numbers = count(500)


@pytest.fixture(scope="package")
def front_end():
    """The address of the example web client."""
    page = (ROOT / "docs/examples/chat.html").read_bytes()
    with serving(lambda request: (200, {"Content-Type": "text/html"}, page)) as server:
        yield server.url


@pytest.fixture
def mind(shared_model):
    shared_model.reset()
    yield shared_model
    assert shared_model.objections == []


@pytest.fixture(scope="package")
def gateway(tmp_path_factory, migrated, shared_model, front_end):
    """One real `athena serve`. Every secret that a peer knows has hunter2 in it."""
    endpoint = {"OPENAI_BASE_URL": shared_model.url, "OPENAI_API_KEY": "key", "ATHENA_MODEL": "scripted"}
    examples = {
        "PYTHONPATH": f"{install_example('netcat', tmp_path_factory.mktemp('packages'))}:{ROOT}",
        "ATHENA_ALLOWED_ORIGINS": front_end,
    }
    installation = WarmInstallation(tmp_path_factory.mktemp("connected"), data=migrated, **endpoint, **examples)
    with installation, installation.start().client() as installation.api:
        options = {"burst_seconds": 0, "turns_per_minute": 0, "max_bubbles": 8, "daily_life": False}
        installation.api.patch("config/", json=options).raise_for_status()
        yield installation
    assert "Traceback" not in installation.log.read_text()
    assert "hunter2" not in installation.log.read_text()


@pytest.fixture(scope="package")
def connected(gateway, tmp_path_factory, request):
    @contextmanager
    def connect(adapter):
        if adapter == "telegram" and not shutil.which("npm") and not request.config.getoption("everything"):
            pytest.skip("telegram-test-api needs Node.js, and npm is not on PATH")
        peer = Peer(adapter, tmp_path_factory.mktemp("peer"))
        try:
            wish = {"persona": "marit", "adapter": adapter, "is_open": True, "settings": peer.settings()}
            made = gateway.api.post("connections/", json=wish | {"platform": f"{adapter}{next(_numbers)}"})
            made = made.raise_for_status().json()
            peer.route, peer.platform = f"connections/{made['id']}/", made["platform"]
            peer.connection = lambda: gateway.api.get(peer.route).json()
            if "url" in made:
                peer.dial(url=made["url"], token=made["token"])
            eventually(lambda: peer.connection()["state"] == "online")
            yield peer
            gateway.api.delete(peer.route).raise_for_status()
        finally:
            peer.close()

    return connect


@pytest.fixture
def ann():
    """Someone new to her, so that no test waits on another's rate limit."""
    return next(_numbers)


@pytest.fixture
def garden():
    return next(_numbers)
