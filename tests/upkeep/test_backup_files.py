import json
import zipfile

import pytest
from django.utils import timezone

from athena.upkeep.backups import archive
from personas.errors import InvalidFile


@pytest.fixture
def saved(tmp_path):
    (tmp_path / "desk" / "empty").mkdir(parents=True)
    (tmp_path / "desk" / "便条.txt").write_text("under seat 14")
    (tmp_path / "desk" / "tidy.sh").touch(mode=0o755)
    (tmp_path / "key").write_text("hunter2")
    (tmp_path / "desk" / "link").symlink_to("../key")
    manifest = archive.Manifest(format=1, athena="1", created_at=timezone.now(), migrations=[], has_secrets=False)
    archive.write(tmp_path / "saved.zip", manifest, {"desk": tmp_path / "desk", "absent": tmp_path / "absent"})
    return tmp_path / "saved.zip"


def test_files_come_back_and_a_link_is_not_followed(saved, tmp_path):
    manifest, desk = archive.unpack(saved, tmp_path / "out"), tmp_path / "out" / "desk"
    assert set(manifest.files) == {"desk/便条.txt", "desk/tidy.sh"}
    assert ((desk / "便条.txt").read_text(), str((desk / "link").readlink())) == ("under seat 14", "../key")
    assert (desk / "empty").is_dir()
    assert ((desk / "tidy.sh").stat().st_mode & 0o777, saved.stat().st_mode & 0o777) == (0o700, 0o600)


@pytest.mark.parametrize(
    ("members", "claims", "cause"),
    [
        ({"desk/便条.txt": b"under seat 15"}, {}, "便条.txt does not match its SHA-256"),
        ({"desk/便条.txt": None}, {}, "no item named 'desk/便条.txt'"),
        ({"extra": b""}, {}, "extra is not in its manifest"),
        ({}, {"format": 2}, "newer Athena"),
        ({}, {"folders": ["../up"]}, "climbs out"),
        ({}, {"links": {"a": "..", "a/up": "b"}}, "climbs out"),
        ({}, {"files": 3}, "its manifest cannot be read"),
    ],
)
def test_a_changed_backup_is_refused(saved, tmp_path, members, claims, cause):
    with zipfile.ZipFile(saved) as source:
        contents = {name: source.read(name) for name in source.namelist()} | members
    contents["manifest.json"] = json.dumps(json.loads(contents["manifest.json"]) | claims)
    with zipfile.ZipFile(saved, "w") as changed:
        for name, content in contents.items():
            if content is not None:
                changed.writestr(name, content)
    with pytest.raises(InvalidFile, match=cause):
        archive.unpack(saved, tmp_path / "out")
    assert not (tmp_path / "up").is_symlink()


def test_a_backup_that_was_cut_short_is_refused(saved, tmp_path):
    saved.write_bytes(saved.read_bytes()[:-30])
    with pytest.raises(InvalidFile, match="is damaged"):
        archive.unpack(saved, tmp_path / "out")
