import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from athena.upkeep.preparation import BUNDLED
from personas.errors import InvalidFile
from personas.formats import folder, native, yaml
from personas.formats.given_names import find_name

SOUL = "# 存在\n\n我是林小满。\n\n我在河边修自行车，不喜欢别人催我。下雨的时候我会早点收摊。\n"


def parse(**files):
    paths = {"manner": native.MANNER, "episodes": native.EPISODES, "relationships": native.RELATIONSHIPS}
    return native.parse({native.SOUL: SOUL} | {paths[name]: text for name, text in files.items()}, fallback_name="dir")


@pytest.mark.parametrize(
    ("soul", "name"),
    [
        ("# 存在\n\n我是林小满。", "林小满"),
        ("我是那种闲不住的人。我叫阿青，修表的。", "阿青"),
        ("## 我是谁\n\n我是一个医生。我的名字是「白露」。", "白露"),
        ("# Being\n\nI am **Tomás de Silva**. I fix clocks.", "Tomás de Silva"),
        ("I am a baker. I'm not tidy. My name is Jo, if you ask.", "Jo"),
        ("Don't call me Chris. I'm Christine.", "Christine"),
        ("I am larry_99.", "larry_99"),
        ("I am tired. I am Ola.", "Ola"),
        ("# Wren\n\nI sing at dawn.", "Wren"),
        ("# SOUL.md - Who You Are\n\nI help.", ""),
    ],
)
def test_her_name_is_found_in_the_soul(soul, name):
    assert find_name(soul) == name


def test_a_stated_name_wins_and_a_guess_is_admitted():
    assert parse(manner="Name: 小满").name == "小满"
    nameless = native.parse({native.SOUL: "Mostly I sleep."}, fallback_name="cat")
    assert nameless.name == "cat"
    assert "Add `name:`" in nameless.warnings[0]


def test_yaml_does_not_change_what_the_author_wrote():
    parsed = parse(
        manner="speech: {catchphrases: [no, 007, 1.50, 12:30]}",
        episodes="episodes:\n- {date: 2010-08-XX, summary: a, emotions: sad}\n- {date: 2010-08-01, summary: b}",
        relationships="relationships:\n  user:\n    first_met: 你正在读这个\n    history: [{feeling_change: +3}]",
    )
    assert parsed.manner["speech"]["catchphrases"] == ["no", "007", "1.50", "12:30"]
    assert [(each.date, each.emotions) for each in parsed.episodes] == [("2010-08-XX", ["sad"]), ("2010-08-01", [])]
    assert parsed.relationships[0].first_met == "你正在读这个"
    assert parsed.relationships[0].history == [{"feeling_change": "+3"}]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"manner": "speech:\n  tone: [dry\nstyle: x"}, r"persona.yaml, line 3: not valid YAML"),
        ({"manner": "a: 1\nb: 2\na: 3"}, r"line 3: `a` is already set on line 1"),
        ({"manner": "a:\n\tb: c"}, r"line 2: .*Indent with spaces"),
        ({"manner": "- a list"}, r"line 1: the file must be a set of"),
        ({"manner": "name: [a, b]"}, r"line 1: `name` must be text"),
        ({"manner": "greeting: *sighs*"}, r"line 1: .*put it in quotes"),
        ({"manner": "a: 1\n---\nb: 2"}, r"line 3: a second YAML document"),
        ({"manner": BOMB}, r"aliases expand to more than"),
        ({"manner": "a: " + "[" * 5000}, r"nested more than 32"),
        ({"episodes": "episods:\n- summary: a"}, r"episodes.yaml, line 1: expected `episodes:`"),
        ({"episodes": "episodes:\n- summary: a\n- date: today"}, r"line 3: an episode needs"),
        ({"relationships": "relationships:\n  a:\n    closeness: very"}, r"line 3: `closeness` must be a number"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(files, message):
    with pytest.raises(InvalidFile, match=message):
        parse(**files)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_files_read_the_same_however_they_were_saved(tmp_path, encoding):
    (tmp_path / "SOUL.md").write_bytes(SOUL.replace("\n", "\r\n").encode(encoding))
    (tmp_path / "Persona.yml").write_bytes("aliases: 小满\n".encode(encoding))
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    assert folder.read(tmp_path) == folder.Folder({native.SOUL: SOUL, native.MANNER: "aliases: 小满\n"})


def test_a_folder_cannot_pull_in_a_file_from_elsewhere(tmp_path):
    (tmp_path / "her").mkdir()
    (tmp_path / "her" / "soul.md").write_text(SOUL)
    (tmp_path / "secret").write_text("key")
    (tmp_path / "her" / "lore.md").symlink_to(tmp_path / "secret")
    with pytest.raises(InvalidFile, match=r"lore.md: is a link"):
        folder.read(tmp_path / "her")


def test_an_oversized_or_binary_file_is_refused(tmp_path):
    (tmp_path / "soul.md").write_bytes(b"x" * 600_000)
    with pytest.raises(InvalidFile, match="512 KiB"):
        folder.read(tmp_path)
    (tmp_path / "soul.md").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0")
    with pytest.raises(InvalidFile, match="not a text file"):
        folder.read(tmp_path)


_WORDS = st.text(st.characters(categories=["L", "N", "P"]), min_size=1, max_size=8).filter(lambda word: word != "<<")


@given(st.recursive(_WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_WORDS, inner, max_size=3)))
def test_any_document_of_text_reads_back_as_written(value):
    assert yaml.load(json.dumps(value, ensure_ascii=False), file="f").plain() == value


@pytest.mark.parametrize(("slug", "language"), [("marit", "en"), ("qiaoqiao", "zh")])
def test_the_bundled_personas_are_whole_and_name_themselves(slug, language):
    files = folder.read(BUNDLED / slug).texts
    parsed = native.parse(files, fallback_name="")
    assert set(files) == set(native.TEXT_FILES)
    assert (parsed.language, parsed.name) == (language, find_name(parsed.soul))
    assert "user" in [each.key for each in parsed.relationships]
