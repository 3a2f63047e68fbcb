import pytest
from django.contrib.contenttypes.models import ContentType

from athena.home import Home
from athena.launch import installation
from athena.upkeep.backups import creation, later
from athena.upkeep.backups.restoration import Restoration


class Keeper:
    """Backs up and restores the tests' database, as the commands do."""

    def __init__(self, settings, folder):
        self.home, self.folder = Home(settings.ATHENA_HOME, settings.ATHENA_CACHE), folder
        self.database = installation.database(self.home)

    def back_up(self, name="saved.zip", **options):
        creation.back_up(self.folder / name, self.database, **{"with_secrets": False} | options)
        return self.folder / name

    def restore(self, file, *forgettings):
        """Returns what it reported."""
        restoration = Restoration(self.home, self.database, (lines := []).append)
        try:
            restoration.carry_out(file, restoration.verify(file), list(map(later.read, forgettings)))
        finally:
            restoration.clear_up()
        return "\n".join(lines)


@pytest.fixture
def keeper(transactional_db, settings, tmp_path):
    yield Keeper(settings, tmp_path)
    ContentType.objects.clear_cache()
