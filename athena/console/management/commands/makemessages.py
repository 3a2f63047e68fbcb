from typing import Any

from django.conf import settings
from django.core.management.commands import makemessages


class Command(makemessages.Command):
    xgettext_options = [*makemessages.Command.xgettext_options, "--keyword=phrase", "--keyword=tr_phrase"]

    def find_files(self, root: str) -> list[Any]:
        """All go in the console's catalogue. Django would put some in personas/locale, which is for the model."""
        files: list[Any] = super().find_files(root)
        for file in files:
            file.locale_dir = str(settings.LOCALE_PATHS[0])
        return files
