"""The store as a bucket of any S3-compatible server."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from boto3.exceptions import Boto3Error  # type: ignore[import-untyped]
from botocore.config import Config  # type: ignore[import-untyped]
from botocore.exceptions import BotoCoreError, ClientError  # type: ignore[import-untyped]
from storages.backends.s3 import S3Storage  # type: ignore[import-untyped]

from athena.core.network import proxies
from athena.core.storage.base import Store, StoredFile, StoreFailed, check_name


@contextmanager
def _reaching() -> Iterator[None]:
    """The model reads these errors, so they name no address."""
    try:
        yield
    except ClientError as error:
        raise StoreFailed(f"The file store refused: {error.response['Error'].get('Code')}.") from None
    except (BotoCoreError, Boto3Error) as error:
        raise StoreFailed(f"The file store failed: {type(error).__name__}.") from None


class Bucket(Store, S3Storage):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        proxy = proxies.http_proxy_for(options["endpoint_url"])
        config = Config(
            # Given None, boto would read the environment by its own rule.
            proxies={"http": proxy, "https": proxy} if proxy else {},
            connect_timeout=3,
            read_timeout=20,
            retries={"total_max_attempts": 2},
            request_checksum_calculation="when_required",  # many servers do not know Amazon's newer checksums
            response_checksum_validation="when_required",
        )
        super().__init__(client_config=config, security_token=None, session_profile=None, **options)

    @cached_property
    def connection(self) -> Any:
        """One for the process, as its `bucket` already is. One for each of a worker's threads costs megabytes each."""
        return super().connection

    @_reaching()
    def _open(self, name: str, mode: str = "rb") -> Any:
        file = super()._open(name, mode)
        file.seek(0)  # fetches it now, while a failure can be put into words
        return file

    @_reaching()
    def _save(self, name: str, content: Any) -> str:
        return str(super()._save(name, content))

    @_reaching()
    def delete(self, name: str) -> None:
        super().delete(name)

    @_reaching()
    def exists(self, name: str) -> bool:
        return super().exists(name)

    @_reaching()
    def listdir(self, path: str) -> tuple[list[str], list[str]]:
        return super().listdir(path)

    @_reaching()
    def walk(self, name: str, *, deep: bool = True) -> dict[str, StoredFile]:
        """In one request for a thousand files, where Django's own calls would make two for each."""
        prefix = posixpath.join(self.location, name, "")
        return {
            posixpath.join(name, inner): StoredFile(each.size, each.e_tag, each.last_modified.timestamp())
            for each in self.bucket.objects.filter(Prefix=prefix, **({} if deep else {"Delimiter": "/"}))
            if _is_plain(inner := each.key.removeprefix(prefix))
        }

    def is_file(self, name: str) -> bool:
        """From a listing, since some servers answer for a folder as if it were an empty file."""
        return posixpath.basename(name) in self.listdir(posixpath.dirname(name))[1]

    def is_folder(self, name: str) -> bool:
        return bool(self.walk(name))

    def locate(self, top: str, path: str) -> str | None:
        check_name(path)  # django-storages would take a backslash for a slash, after we had looked
        name = posixpath.normpath(posixpath.join(top, path))
        return name if f"{name}/".startswith(f"{top}/") else None

    @_reaching()
    def delete_if_empty(self, name: str) -> bool:
        if self.is_folder(name):
            return False
        self.delete(f"{name}/")  # some servers keep folders of their own
        return True


def _is_plain(name: str) -> bool:
    """A key may be any text, such as a folder's marker or a path that climbs."""
    return "\\" not in name and not {"", ".", ".."} & set(name.split("/"))
