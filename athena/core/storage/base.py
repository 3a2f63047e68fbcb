"""Django's storage API, and the little that Athena needs beyond it."""

from dataclasses import dataclass

from django.core.files.base import ContentFile
from django.core.files.storage import Storage

from personas.errors import AthenaError, Invalid


class StoreFailed(AthenaError):
    pass


@dataclass(frozen=True)
class StoredFile:
    size: int
    version: str  # differs once the file has changed
    changed_at: float
    is_program: bool = False


class Store(Storage):
    """`save` replaces a file whole, under the very name that it is given."""

    def walk(self, name: str, *, deep: bool = True) -> dict[str, StoredFile]:
        """Every plain file in a folder, and below it if `deep`, by its full name."""
        raise NotImplementedError

    def is_file(self, name: str) -> bool:
        raise NotImplementedError

    def is_folder(self, name: str) -> bool:
        raise NotImplementedError

    def locate(self, top: str, path: str) -> str | None:
        """The one name of what `path` leads to from the folder `top`. None if that is outside it."""
        raise NotImplementedError

    def delete_if_empty(self, name: str) -> bool:
        """Returns whether the folder is gone."""
        raise NotImplementedError

    def read(self, name: str, most: int = -1) -> bytes:
        with self.open(name) as file:
            return bytes(file.read(most))

    def write(self, name: str, content: bytes) -> None:
        self.save(name, ContentFile(content))

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name


def check_name(name: str) -> None:
    """What one kind of store cannot hold none takes, so that files can move between them."""
    if "\\" in name or "\x00" in name:
        raise Invalid("A name cannot hold a backslash or a NUL character.", field="path")
    if len(name.encode(errors="replace")) > 900 or any(len(p.encode(errors="replace")) > 255 for p in name.split("/")):
        raise Invalid("The name is too long.", field="path")
