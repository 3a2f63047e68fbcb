import asyncio
import subprocess
import sys

import pytest

from athena.api.reverse_proxy import behind_proxy
from athena.home import Home
from tests.support.installation import ROOT, Installation


def test_a_role_names_what_it_lacks(tmp_path):
    result = Installation(tmp_path, REDIS_URL=Home.from_environment().redis_url).run("run", "turns")
    named = [name in result.stderr for name in ("DATABASE_URL", "REDIS_URL", "ATHENA_SECRET_KEY", "Traceback")]
    assert (result.returncode, named) == (1, [True, False, True, False])
    assert list(tmp_path.iterdir()) == []


@pytest.mark.heavy("it starts the program seven times")
@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("ATHENA_FILES", "not-mounted", "which is not a folder"),
        ("ATHENA_FILES", "ftp://files", "must be a folder, or s3://"),
        ("ATHENA_FILES", "s3://athena", "needs ATHENA_S3_ENDPOINT and"),
        ("ATHENA_LOG_FORMAT", "xml", "must be plain or json"),
        ("ATHENA_TURN_WORKERS", "0", "must be a number from 1 to 10"),
        ("ATHENA_TRUSTED_PROXIES", "proxy", "must be addresses or networks"),
        ("ATHENA_PUBLIC_URL", "athena.example", "must be an address"),
        ("ATHENA_HSTS_SECONDS", "long", "must be a number"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, name, value, cause):
    result = Installation(tmp_path, **{name: value}).run("status")
    assert (result.returncode, name in result.stderr, cause in result.stderr) == (1, True, True), result.stderr
    assert "Traceback" not in result.stderr


def test_the_deployment_check_is_clean_with_an_https_address(tmp_path):
    """Through Django's own program, which needs no database for it."""
    here = Installation(tmp_path, ATHENA_PUBLIC_URL="https://athena.example")
    Home(here.home, here.home).prepare()
    command = [sys.executable, "-m", "django", "check", "--deploy", "--settings=athena.settings"]
    result = subprocess.run(command, capture_output=True, text=True, **here.options | {"cwd": ROOT})
    assert (result.stdout, result.stderr) == ("System check identified no issues (0 silenced).\n", "")


@pytest.mark.parametrize(
    ("peer", "path", "told", "seen"),
    [
        ("10.0.0.2", "/admin/", ("192.0.2.66, 192.0.2.7", "http"), ("192.0.2.7", "http")),
        ("10.0.0.2", "/api/v1/turns/", ("192.0.2.7", "https"), ("192.0.2.7", "https")),
        ("192.0.2.9", "/api/v1/turns/", ("192.0.2.7", "https"), ("192.0.2.9", "http")),
        ("10.0.0.2", "/admin/", (), ("10.0.0.2", "https")),  # a proxy that says nothing is not sent round in circles
    ],
)
def test_only_a_trusted_proxy_says_who_called_and_how(settings, peer, path, told, seen):
    settings.ATHENA_TRUSTED_PROXIES, settings.SECURE_SSL_REDIRECT, scopes = ["10.0.0.0/24"], True, []

    async def application(scope, receive, send):
        scopes.append((scope["client"][0], scope["scheme"]))

    headers = list(zip([b"x-forwarded-for", b"x-forwarded-proto"], map(str.encode, told), strict=False))
    scope = {"type": "http", "scheme": "http", "path": path, "client": (peer, 1), "headers": headers}
    asyncio.run(behind_proxy(application)(scope, None, None))
    assert scopes == [seen]
