import pytest

from athena.upkeep import configuration, persona_files
from athena.upkeep.preparation import install_bundled_personas
from memory.models import Episode
from personas import config
from personas.errors import Conflict, Invalid, InvalidFile
from personas.formats import folder
from personas.formats.folder import Folder
from personas.models import Persona
from personas.services import as_folder

pytestmark = pytest.mark.django_db

EVERYTHING = Folder(
    {
        "soul.md": "I am Wren.\n",
        "persona.yaml": "# why she hums\nzzz: first\nunknown_key: {deep: [no, +3]}  # kept\n",
        "memories/episodes.yaml": "episodes:\n  - date: 2010-08-XX\n    summary: The flood\n    weather: wet\n",
        "growth/evolution.md": "I used to be louder.\n",
    },
    {"art/avatar.png": b"\x89PNG\0\xff", "cognition.md": b"extra"},
)


def test_a_round_trip_loses_nothing(tmp_path):
    folder.write(EVERYTHING, tmp_path / "in")
    persona_files.import_folder(folder.read(tmp_path / "in"), slug="wren", author="tests")
    folder.write(as_folder(Persona.objects.get(slug="wren")), tmp_path / "out")
    assert folder.read(tmp_path / "out") == EVERYTHING
    assert Episode.objects.get().date == "2010-08-XX"


def test_export_overwrites_nothing(tmp_path):
    (tmp_path / "soul.md").write_text("mine")
    with pytest.raises(Invalid, match="already holds something"):
        folder.write(EVERYTHING, tmp_path)
    assert (tmp_path / "soul.md").read_text() == "mine"


def test_importing_again_makes_a_revision_only_if_something_changed():
    for files in (EVERYTHING, EVERYTHING, Folder({"soul.md": "I am Wren. I hum.\n"})):
        persona = persona_files.import_folder(files, slug="wren", author="tests")
    assert [revision.number for revision in persona.revisions.all()] == [2, 1]
    assert not Episode.objects.exists()
    persona_files.restore(persona.revisions.get(number=1), author="tests")
    assert Persona.objects.get().files == EVERYTHING.texts
    assert Episode.objects.count() == 1


def test_someone_else_is_not_overwritten_by_accident(persona):
    with pytest.raises(Conflict, match="--replace"):
        persona_files.import_folder(EVERYTHING, slug="iris", author="tests")
    assert persona_files.import_folder(EVERYTHING, slug="iris", author="tests", replace=True).name == "Wren"


def test_a_bad_edit_changes_nothing(persona):
    with pytest.raises(InvalidFile):
        persona_files.edit(persona, changes={"soul.md": "I am Other.", "persona.yaml": "a: ["}, author="tests")
    assert (Persona.objects.get().name, persona.revisions.count()) == ("Iris", 1)


def test_bundled_personas_come_once():
    install_bundled_personas()
    Persona.objects.get(slug="marit").delete()
    install_bundled_personas()
    assert [persona.slug for persona in Persona.objects.all()] == ["qiaoqiao"]


def test_her_own_option_wins_until_it_is_reset(persona, configure):
    configuration.configure(None, {"burst_seconds": 3})
    configure(burst_seconds=5)
    assert (config.options_for(persona.pk).burst_seconds, config.options_for(None).burst_seconds) == (5, 3)
    configure(burst_seconds=None)
    assert config.options_for(persona.pk).burst_seconds == 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"burst_second": 1}, "Did you mean burst_seconds"),
        ({"turns_per_minute": -1}, "turns_per_minute: Input should be greater"),
        ({"turns_per_minute": True}, "turns_per_minute"),
        ({"consolidation_mode": "never"}, "'sleep' or 'on_write'"),
        ({"time_zone": "Mars/Olympus"}, "not a time zone"),
    ],
)
def test_a_bad_option_is_named_and_nothing_changes(persona, configure, change, message):
    with pytest.raises(Invalid, match=message):
        configure(history_messages=7, **change)
    assert config.options_for(persona.pk).history_messages == 15
