import httpx2
import pytest

from tests.support.installation import ROOT, WarmInstallation
from tests.support.packages import install_example


@pytest.fixture
def model(shared_model):
    shared_model.reset()
    yield shared_model
    assert shared_model.objections == []


@pytest.fixture(scope="package")
def server(tmp_path_factory, migrated, shared_model):
    """One real `athena serve` for the tests that only use it."""
    endpoint = {
        "OPENAI_BASE_URL": shared_model.url,
        "OPENAI_API_KEY": "hunter2-very-secret",
        "ATHENA_MODEL": "scripted",
    }
    plugin = install_example("home", tmp_path_factory.mktemp("packages"))
    folder = tmp_path_factory.mktemp("served")
    with WarmInstallation(folder, data=migrated, PYTHONPATH=f"{plugin}:{ROOT}", **endpoint) as installation:
        installation.start().output("config", '{"burst_seconds": 0, "turns_per_minute": 0, "daily_life": false}')
        yield installation
    assert "Traceback" not in installation.log.read_text()
    assert "hunter2" not in installation.log.read_text()


@pytest.fixture(scope="package")
def operator(server):
    with server.client() as api:
        yield api


@pytest.fixture(scope="package")
def session_cookies(server):
    return httpx2.get(server.link, trust_env=False).cookies


@pytest.fixture
def console(server, page, session_cookies):
    """The page, signed in."""
    page.context.add_cookies(
        [{"name": name, "value": value, "url": server.url} for name, value in session_cookies.items()]
    )
    return page
