import pytest

from personas.errors import InvalidFile
from personas.formats.logs import readers
from tests.personas.histories import EXPORTS, TALK, qq_chat


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_gives_the_same_talk(name):
    (log,) = readers.read("chat", EXPORTS[name])
    assert [(line.name, f"{line.time:%Y-%m-%d %H:%M}", line.text) for line in log.lines] == TALK


def test_a_discord_channel_is_the_one_that_her_bot_would_have_heard():
    (log,) = readers.read("chat", EXPORTS["discord.json"])
    assert (log.platform, log.chat, log.is_private) == ("discord", "11/22", False)


def test_all_of_qqs_messages_are_kept_in_their_chats():
    text = qq_chat("Ann", "2024-01-13 15:05:00 12345\nhi") + qq_chat("船", "2024-01-13 15:05:00 Bob(12345)\nho")
    found = [(log.title, line.speaker, line.text) for log in readers.read("all", text.encode()) for line in log.lines]
    assert found == [("Ann", "name/12345", "hi"), ("船", "12345", "ho")]


def test_a_date_that_reads_either_way_is_not_guessed():
    content = b"01/01/2024, 10:00 - Ann: hi\n01/02/2024, 10:00 - Ann: ho"
    with pytest.raises(InvalidFile, match=r"line 2: the date '01/02/2024, 10:00' can be read day first or month"):
        readers.read("chat", content)
    assert [readers.read("chat", content, dates=each)[0].lines[1].time.month for each in ("dmy", "mdy")] == [2, 1]


@pytest.mark.parametrize("content", [b"<html>Ann: hi</html>", b'{"a": 1}', b"a,b\n1,2", b"PK\x03\x04\0\0\xff\0\0", b""])
def test_another_format_is_refused_with_those_that_are_read(content):
    with pytest.raises(InvalidFile, match=r"SillyTavern.*Telegram.*WhatsApp.*Discord.*QQ.*WeChat.*CSV"):
        readers.read("chat", content)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2024-01-02,Ann,one, two", "line 3: has more cells than the header"),
        ('2024-01-02,Ann,"one\n2024-01-02,Ann,two', "line 3: not valid CSV"),
        ("2024-02-30,Ann,one", "line 3: there is no such time"),
        ("soon,Ann,one", "line 3: `time` must be a time"),
        ("2024-01-02,,one", "line 3: has a message with no speaker"),
    ],
)
def test_a_bad_row_is_named(row, cause):
    with pytest.raises(InvalidFile, match=cause):
        readers.read("chat", f"time,speaker,text\n2024-01-01,Ann,hi\n{row}".encode())
