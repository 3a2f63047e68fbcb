import json
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from personas.errors import Invalid
from personas.formats import detection, native, png, yaml
from personas.formats.folder import Folder
from personas.formats.foreign import card_export
from tests.personas.samples import BOOK, DATA, card, chunk, in_png, written, zipped
from tests.support.pictures import is_mostly, picture_of

ICON = {"assets": [{"type": "icon", "name": "main", "uri": "embeded://assets/icon/images/a.png", "ext": "png"}]}
CHARX = zipped({"card.json": written(card(3, **ICON)), "assets/icon/images/a.png": picture_of("red"), "x.lua": "boom"})


def read(content, name="file"):
    return detection.read_upload([(name, content.encode() if isinstance(content, str) else content)])


@pytest.mark.parametrize(
    "content",
    [
        written(card(1)),
        written(card(2), "utf-8-sig"),
        written(card(3), "utf-16"),
        written(card(2), "gb18030").replace(b"\n", b"\r\n"),
        written({"Spec": "chara_card_v2", "Data": {key.upper(): each for key, each in DATA.items()}}),
        written(card(2, alternate_greetings="You again.", system_prompt=None, tags="one")),
        in_png(Chara=card(2)),
        in_png(chara=card(2, name="Old"), ccv3=card(3)),
        CHARX,
        picture_of("blue", "JPEG") + CHARX,
        zipped({"Wren/wren.png": in_png(chara=card()), "__MACOSX/Wren/._wren.png": "x", "Wren/.DS_Store": ""}),
    ],
    ids=range(11),
)
def test_a_card_is_the_same_persona_however_it_was_saved(content):
    found = read(content)
    her = detection.preview(found)
    assert (
        her["soul"]
        == "{{char}} mends nets, and distrusts {{User}}.\n\n## Personality\n\nno\n\n## Scenario\n\nA quay at dusk.\n"
    )
    assert (her["name"], her["greetings"]) == ("Wren", ["Mind the ropes, {{user}}.", "You again."])
    assert her["example_dialogues"] == ["{{user}}: Hello.\n{{char}}: Hm.", "{{char}}: Tide's out."]
    assert her["lorebooks"] == {"lorebooks/card.json": 2}
    assert "creator_notes" in her["unused"][0].lower()
    assert "Tuesday" not in str(found.folder.texts)
    assert content.startswith((b"{", b"\xef", b"\xff\xfe")) or is_mostly("red", found.folder.others["avatar.png"])


def test_a_card_with_no_name_takes_its_files_and_a_long_one_loses_nothing():
    description = "".join(f"Line {number}.\n" for number in range(6000))
    her = detection.preview(read(written(card(name="", character_book=None, description=description)), "Robin.json"))
    assert her["name"] == "Robin"
    assert description in her["soul"] + her["lore"]


@pytest.mark.parametrize(
    "examples",
    [
        [[{"user": "{{user1}}", "content": {"text": "gm"}}, {"user": "Eliza", "content": {"text": "Hi."}}]],
        [
            {
                "examples": [
                    {"name": "{{user1}}", "content": {"text": "gm"}},
                    {"name": "Eliza", "content": {"text": "Hi."}},
                ]
            }
        ],
    ],
)
def test_an_eliza_character_arrives_without_its_secrets(examples):
    character = {"name": "Eliza", "bio": "Likes maps.", "lore": ["Born at sea."], "messageExamples": examples}
    found = read(written(character | {"secrets": {"A": "hunter2"}, "settings": {"secrets": {"B": "hunter2"}}}))
    her = detection.preview(found)
    assert (her["soul"], her["lore"], her["example_dialogues"]) == (
        "Likes maps.\n",
        "Born at sea.\n",
        ["{{user1}}: gm\nEliza: Hi."],
    )
    assert "hunter2" not in str([found, her])
    assert "secrets, which are dropped" in her["unused"]


def test_a_workspaces_notes_on_its_user_stay_out_of_her_folder():
    files = {
        "SOUL.md": "---\ntitle: x\n---\n\nBe brief.\n",
        "IDENTITY.md": "# IDENTITY\n- **NAME:** Claw (the crab)\n- **Vibe:**\n  _(fill this in)_\n- **Emoji:** 🦀\n",
        "USER.md": "<!-- observed: 2020 | status: superseded -->\n- Lives in Oslo\n"
        "<!-- status: active -->\n- Lives in Bergen\n",
        "memory/2026-01-02.md": "Ann's pin is 8841.",
        "AGENTS.md": "Rules.",
    }
    found = read(zipped(files))
    assert found.folder == Folder({"soul.md": "Be brief.\n", "persona.yaml": "name: Claw\nemoji: 🦀\n"})
    assert found.private_notes == ["memory/2026-01-02.md: Ann's pin is 8841.", "USER.md: - Lives in Bergen"]
    assert found.unused == ["AGENTS.md"]


def test_the_legacy_layout_keeps_every_value_as_written():
    files = {
        "k/Core.yml": "basic:\n  name: 栗子\n  born: 1992-07-25\n  married: no\n",
        "k/personality.yaml": "traits: [proud, +3]",
        "k/speech.yaml": "catchphrases: 哼",
        "k/lore.yaml": "lab:\n  - at the station",
        "k/examples/a.yaml": "- {user: hi, assistant: 哼}",
    }
    her = detection.preview(read(zipped(files)))
    assert (her["name"], her["manner"]["speech"], her["lore"]) == (
        "栗子",
        {"catchphrases": "哼"},
        "## lab\n\n- at the station\n",
    )
    assert all(each in her["soul"] for each in ("born: 1992-07-25", "married: no", "+3"))
    assert her["example_dialogues"] == ["- user: hi\n  - assistant: 哼"]


def _huge(picture):
    header = chunk(b"IHDR", struct.pack(">II", 60_000, 60_000) + picture[24:29])
    return picture[:8] + header + picture[33:]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (written({"name": "left-pad", "description": "A package.", "version": "1"}), "none of what can be imported"),
        (written({"spec": "chara_card_v2", "data": {"name": "Wren"}}), "no description"),
        (written(card(description={"a": 1})), "`data.description` must be text"),
        (
            written(card(character_book={"entries": [{"content": "x", "constant": "maybe"}]})),
            "entries.0.constant` must be true",
        ),
        (written(card(character_book={"lore": ["x"]})), "has no `entries`"),
        (b'{"name": "a",\n"name": "b", "first_mes": "x"}', "given twice"),
        (written(card())[:-40], r"file, line \d+: not valid JSON"),
        (b'{"name": "Wren",\n}', "line 2: not valid JSON: (remove the comma|Illegal trailing comma)"),
        (b'{"name": "Wren"\n// hers\n}', "line 2: not valid JSON: it cannot hold comments"),
        (in_png(chara=card())[:-200], "cut short"),
        (_huge(in_png(chara=card())), "not a picture|too many pixels"),
        (zipped({"card.json": bytes(30 << 20)}), "over the limit"),
        (zipped({f"{number}": "" for number in range(5001)}), "over the limit"),
        (
            zipped(
                {
                    "core.yaml": "a: &a [x,x,x,x,x,x,x,x,x]\n"
                    + "".join(f"{b}: &{b} [{f'*{a},' * 9}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True))
                }
            ),
            "aliases expand",
        ),
    ],
    ids=range(14),
)
def test_what_only_resembles_a_format_is_refused_with_the_cause(content, cause):
    with pytest.raises(Invalid, match=cause):
        read(content)


_TEXT = st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\0\r") | st.sampled_from("\n #:-{}"), max_size=40
)
_FILLED = _TEXT.map(str.strip).filter(bool)
_JSON = st.recursive(
    st.none() | st.integers() | _TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_TEXT, inner, max_size=2),
    max_leaves=5,
)
_WRITERS = st.sampled_from([card_export.as_json, card_export.as_png])


@given(
    st.dictionaries(
        _FILLED.filter(lambda key: key != "<<"), _TEXT | st.lists(_TEXT, min_size=1, max_size=2), min_size=1, max_size=3
    )
)
def test_any_text_survives_our_yaml(value):
    assert yaml.load(yaml.dump(value), file="").plain() == value


@given(
    st.fixed_dictionaries(dict.fromkeys(("description", "scenario", "first_mes", "system_prompt"), _FILLED)),
    _JSON,
    _WRITERS,
)
def test_a_card_comes_out_as_it_went_in(fields, unknown, write):
    sent = DATA | fields | {"extensions": {"their/app": unknown}, "personality": "", "new_field": [unknown]}
    content = write(read(written({"spec": "chara_card_v3", "data": sent})).folder, "")
    back = json.loads(png.card_in(content, file="") if write is card_export.as_png else content)
    assert back["spec"] == "chara_card_v3"
    del back["data"]["extensions"]["athena"]
    entries = back["data"].pop("character_book")["entries"]
    assert all(before.items() <= after.items() for before, after in zip(BOOK["entries"], entries, strict=True))
    assert {name: back["data"][name] for name in sent if name != "character_book"} | {"character_book": BOOK} == sent


@given(_FILLED, _TEXT, st.lists(_FILLED, max_size=2), _WRITERS)
def test_a_folder_comes_back_whole_from_a_card(soul, lore, greetings, write):
    texts = {
        native.SOUL: soul,
        native.LORE: lore,
        native.MANNER: "# mine\n" + yaml.dump({"name": "W", "tone": "dry", "greetings": greetings}),
    }
    back = read(write(Folder(texts), "")).folder
    assert back.texts == texts
    assert not detection.read_books(back.others)


def test_a_card_of_ours_that_was_edited_elsewhere_keeps_the_edit():
    theirs = json.loads(card_export.as_json(Folder({native.SOUL: "I am Wren.", native.LORE: "Gulls."}), ""))
    theirs["data"]["description"] = "I am Robin."
    her = detection.preview(read(written(theirs)))
    assert (her["soul"], her["lore"]) == ("I am Robin.\n", "Gulls.")
