import zipfile

import pytest

from personas.errors import Invalid
from personas.formats.detection import read_upload
from personas.formats.folder import Folder
from tests.personas import samples

SOUL = "我是小满。我养蜜蜂，也不信任雨伞。\n"


def zipped(*arguments):
    return [("her.zip", samples.zipped(*arguments))]


@pytest.mark.parametrize(
    "upload",
    [
        zipped({"soul.md": SOUL, "memories/episodes.yaml": "[]"}),
        zipped(
            {
                "a/b/SOUL.md": SOUL.encode("gb18030"),
                "a/b/Memories/episodes.yml": "[]",
                "__MACOSX/a/b/soul.md": "x",
                "a/b/.DS_Store": "",
            }
        ),
        zipped({"her\\soul.md": SOUL.encode("utf-16"), "her\\memories\\episodes.yaml": "[]"}),
        [("Episodes.yml", b"[]"), ("soul.md", SOUL.replace("\n", "\r\n").encode("utf-8-sig"))],
    ],
)
def test_a_folder_is_read_however_it_was_packed(upload):
    assert read_upload(upload).folder == Folder({"soul.md": SOUL, "memories/episodes.yaml": "[]"})


def test_a_lone_text_file_is_her_soul():
    assert read_upload([("小满.txt", SOUL.encode())]).folder == Folder({"soul.md": SOUL})


def test_names_from_a_chinese_windows_are_read():
    [(name, content)] = zipped({"soul.md": SOUL, "XXXX.png": "picture"})
    assert read_upload([(name, content.replace(b"XXXX", "头像".encode("gbk")))]).folder.others == {
        "头像.png": b"picture"
    }


@pytest.mark.parametrize(
    ("upload", "cause"),
    [
        (zipped({"soul.md": SOUL, "../evil": ""}), "leads out"),
        (zipped({"soul.md": SOUL, "big": bytes(21 << 20)}), "over the limit"),
        (zipped({"a/soul.md": SOUL, "b/soul.md": SOUL}), "more than one persona"),
        (zipped({"lore.md": SOUL}), "has no soul.md"),
        (zipped({"soul.md": SOUL}, zipfile.ZIP_BZIP2), "unusual compression"),
        ([("her.zip", zipped({"soul.md": SOUL})[0][1][:40])], "not a zip"),
        ([("soul.md", b"one"), ("soul.md", b"two")], "could both be"),
        ([("lore.md", b"Only lore")], "no soul.md"),
    ],
)
def test_a_bad_upload_is_refused_with_its_cause(upload, cause):
    with pytest.raises(Invalid, match=cause):
        read_upload(upload)
