import gc
import inspect
import os
import shutil
import tempfile
from functools import partial
from pathlib import Path

import httpcore2
import pytest
from django.core.cache import cache
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import sync_playwright
from rest_framework.test import APIClient

from athena.core.file_locks import locked
from athena.home import Home
from athena.launch.embedded import EmbeddedServers
from athena.llm import completion, local_embedder, routing
from athena.llm.models import Endpoint
from athena.safety import policy
from athena.upkeep import configuration, persona_files
from channels_app import live, tokens
from channels_app.models import Token
from personas.errors import AthenaError
from tests.support.chat import Chat
from tests.support.installation import Installation, copy_database
from tests.support.scripted_model import ScriptedModel

hypothesis_settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")

# The guide looks at no real port of this machine, here or in a server that a test starts.
os.environ["ATHENA_MODEL_SERVERS"] = ""

FILES = {
    "soul.md": "# Being\n\nI am Iris.\n\nI keep bees, and I distrust umbrellas.\n",
    "persona.yaml": "aliases: [小鸢]\nspeech:\n  catchphrases: [Mind the hive]\n",
    "lore.md": "The orchard is north of the river.\n",
    "memories/relationships.yaml": "relationships:\n  user:\n    current_feeling: wary\n    closeness: 1\n",
}


def pytest_addoption(parser):
    parser.addoption("--everything", action="store_true", help="Skip nothing, as CI does.")


def pytest_configure(config):
    config.addinivalue_line("markers", "heavy(reason): runs only with --everything")
    gc.set_threshold(50_000)  # by default the collector takes a tenth of the time


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """Tests that share one running server go to one process, so that it is started once."""
    for item in items:
        for name in {"server", "gateway"} & set(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(name))
    yield
    # Those with a server of their own are the longest, and at the end they would leave a worker idle.
    items.sort(key=lambda item: "migrated" not in inspect.signature(item.function).parameters)


def pytest_runtest_setup(item):
    if (marker := item.get_closest_marker("heavy")) and not item.config.getoption("everything"):
        pytest.skip(f"{marker.args[0]}; run it with ./run test --everything")


@pytest.fixture(scope="session")
def migrated(tmp_path_factory, worker_id):
    """A PostgreSQL data folder with all the tables, to be copied. The first worker makes it for both."""
    shared = tmp_path_factory.getbasetemp() if worker_id == "master" else tmp_path_factory.getbasetemp().parent
    with locked(shared / "migrated.lock"):
        if not (data := shared / "migrated").exists():
            first = Installation(tmp_path_factory.mktemp("first"))
            first.output("migrate", "--skip-checks")
            # A test may kill PostgreSQL, but none cuts the power.
            (first.home / "postgres/postgresql.auto.conf").write_text("fsync = off\n")
            (first.home / "postgres").rename(data)
    return data


@pytest.fixture(scope="session", autouse=True)
def embedded_servers(migrated):
    home = Home.from_environment()
    copy_database(migrated, home.path)
    with EmbeddedServers(home, print):
        yield
    shutil.rmtree(home.path)


@pytest.fixture(scope="session")
def django_db_modify_db_settings(embedded_servers):
    """Makes the test database wait for PostgreSQL."""


@pytest.fixture(scope="session", autouse=True)
def certificates_read_once():
    """Every new HTTP client would spend 30 ms reading them, and nearly every test makes one."""
    read, contexts = httpcore2.default_ssl_context, {}

    def remembered(**options):
        key = (os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"), *options.items())
        return contexts.get(key) or contexts.setdefault(key, read(**options))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(httpcore2, "default_ssl_context", remembered)
        yield


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """Apart, since pytest lists its whole folder each time it numbers a new one."""
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def fresh_home(settings, homes, monkeypatch):
    settings.ATHENA_HOME = Path(tempfile.mkdtemp(dir=homes))
    settings.ATHENA_SAFETY_FILE = settings.ATHENA_HOME / "safety.yaml"
    (settings.ATHENA_HOME / "run").mkdir(parents=True)
    policy.install_default()
    cache.clear()
    monkeypatch.setattr(completion, "RETRY_DELAYS", (0, 0))
    monkeypatch.setattr(policy._Seen, "text", "")


@pytest.fixture
def model():
    scripted = ScriptedModel()
    yield scripted
    scripted.close()
    assert scripted.objections == []


@pytest.fixture
def endpoint(db, model):
    stored = Endpoint(name="main", base_url=model.url, model="scripted", is_default=True)
    routing.save_endpoint(stored, api_key="hunter2-very-secret")
    return stored


@pytest.fixture
def persona(db):
    configuration.configure(None, {"burst_seconds": 0, "turns_per_minute": 0, "daily_life": False})
    return persona_files.create(slug="iris", files=FILES, author="tests")


@pytest.fixture
def configure(persona):
    return lambda **changes: configuration.configure(persona, changes)


@pytest.fixture
def private(persona, endpoint):
    return Chat(persona, "qq:ann", "private")


@pytest.fixture
def group(persona, endpoint):
    return Chat(persona, "qq:garden", "group")


@pytest.fixture
def workspace(settings):
    folder = settings.ATHENA_HOME / "workspaces" / "iris"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def drafts(monkeypatch):
    """Every draft that a socket would be shown, unthrottled."""
    shown = []
    monkeypatch.setattr("athena.mind.turn.drafts.SECONDS_BETWEEN_DRAFTS", 0)
    monkeypatch.setattr(live, "show", lambda channel, frame: frame.get("text") and shown.append(frame["text"]))
    return shown


@pytest.fixture
def client_for(db):
    def make(name="tests", **fields):
        client = APIClient(headers={"Authorization": f"Bearer {tokens.issue(Token(name=name, **fields))}"})
        client.post, client.patch = partial(client.post, format="json"), partial(client.patch, format="json")
        return client

    return make


@pytest.fixture
def api(client_for, persona):
    return client_for(scope="operator")


@pytest.fixture(scope="session")
def real_embedder(request):
    try:
        local_embedder.install(print)
    except AthenaError as error:
        if request.config.getoption("everything"):
            raise
        pytest.skip(f"the embedding model cannot be fetched: {error}")


@pytest.fixture(scope="module")  # Playwright runs an event loop, under which Django refuses the database
def browser(request):
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if chromium is None and not request.config.getoption("everything"):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A page in real Chromium. Any error in its console fails the test."""
    page, errors = browser.new_context(locale="en-US").new_page(), []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    yield page
    page.context.close()
    assert errors == []


@pytest.fixture(scope="session")
def shared_model():
    scripted = ScriptedModel(describes_aside=True)
    yield scripted
    scripted.close()
