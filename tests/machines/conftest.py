import uuid

import pytest

from athena.core.storage import store
from tests.support.cluster import s3_server


@pytest.fixture(scope="package")
def s3(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as variables:
        yield variables


@pytest.fixture(params=["folder", pytest.param("bucket", marks=pytest.mark.heavy("it downloads an S3 server"))])
def elsewhere(request, settings, tmp_path):
    """A store that is not ATHENA_HOME."""
    settings.ATHENA_FILES_FOLDER = tmp_path
    if request.param == "bucket":
        s3 = request.getfixturevalue("s3")
        options = {name: s3[f"ATHENA_S3_{name.upper()}"] for name in ("access_key", "secret_key")}
        options |= {"endpoint_url": s3["ATHENA_S3_ENDPOINT"], "bucket_name": "athena", "location": uuid.uuid4().hex}
        default = {"BACKEND": "athena.core.storage.bucket.Bucket", "OPTIONS": options | {"region_name": "us-east-1"}}
        settings.STORAGES, settings.ATHENA_FILES_ARE_REMOTE = settings.STORAGES | {"default": default}, True
    return store()


@pytest.hookimpl(tryfirst=True)
def pytest_itemcollected(item):
    """So that the S3 server and the cluster are started once."""
    if item.get_closest_marker("heavy"):
        item.add_marker(pytest.mark.xdist_group("machines"))
