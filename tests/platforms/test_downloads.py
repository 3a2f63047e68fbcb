import asyncio
import gzip

import aiohttp
import pytest

from athena.core import pictures
from athena.core.network import downloads, hosts, sessions
from personas.errors import Invalid
from tests.support.pictures import picture_of
from tests.support.serving import serving

MIB = 1 << 20


def fetch(url, *trusted):
    async def run():
        async with sessions.session() as inside, sessions.public_session() as outside:
            places = [downloads.place_of(each.url) for each in trusted]
            return await downloads.download(url, limit=MIB, trusted=places, inside=inside, outside=outside)

    return asyncio.run(run()).content


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]"])
def test_a_private_address_is_never_asked_unless_the_operator_named_it(host):
    with serving(lambda request: (200, {}, b"secret")) as private:
        with pytest.raises(aiohttp.ClientConnectorError, match="private address"):
            fetch(private.url.replace("127.0.0.1", host))
        assert private.seen == []
        assert fetch(private.url, private) == b"secret"


def test_a_named_bridge_cannot_redirect_to_another_private_address():
    with (
        serving(lambda request: (200, {}, b"secret")) as private,
        serving(lambda request: (302, {"Location": private.url}, b"")) as bridge,
        pytest.raises(aiohttp.ClientConnectorError, match="private address"),
    ):
        fetch(bridge.url, bridge)
    assert (len(bridge.seen), private.seen) == (1, [])


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((200, {}, bytes(MIB + 1)), "larger than 1 MiB"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(8 * MIB))), "larger than 1 MiB"),
        ((302, {"Location": "/again"}, b""), "redirects too often"),
        ((302, {"Location": "file:///a.png"}, b""), "not at an http"),
        ((404, {}, b""), "answered 404"),
    ],
    ids=["large", "packed", "loop", "file", "missing"],
)
def test_a_bad_download_names_its_cause(answer, cause):
    with serving(lambda request: answer) as bridge, pytest.raises(downloads.DownloadFailed, match=cause):
        fetch(bridge.url, bridge)


def test_addresses_are_judged_by_what_they_carry():
    private = ["10.0.0.1", "192.168.1.1", "100.64.0.1", "169.254.0.1", "0.0.0.0", "224.0.0.1", "::1", "fe80::1%eth0"]
    private += ["fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"]
    assert [each for each in private if hosts.fetchable([each]) or not hosts.is_local(each)] == []
    assert not any(map(hosts.is_local, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]))


def test_only_a_picture_of_a_sane_size_is_redrawn(monkeypatch):
    assert pictures.redrawn(picture_of("red", "GIF", (3000, 10))).startswith(b"\xff\xd8")
    with pytest.raises(Invalid, match="not a picture"):
        pictures.redrawn(b"<svg onload=alert(1)>")
    monkeypatch.setattr(pictures, "MAX_PIXELS", 1000)
    with pytest.raises(Invalid, match="too many pixels"):
        pictures.redrawn(picture_of("red"))
