"""The files that every process needs: her workspaces and the operator's own. ATHENA_FILES says where they are."""

from pathlib import Path
from typing import cast

from django.conf import settings
from django.core.files.storage import storages

from athena.core.storage.base import Store


def store() -> Store:
    return cast(Store, storages["default"])


def folder() -> Path:
    """Where this machine reads the operator's files: the store itself, or a copy if that is a bucket."""
    return Path(settings.ATHENA_FILES_FOLDER or settings.ATHENA_HOME)
