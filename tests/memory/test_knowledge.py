"""Documents: reading them, recalling their passages, and where those may be shown."""

import io

import docx
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from athena.upkeep import knowledge, operations
from athena.upkeep.backups import restrictions
from channels_app import chats
from memory.knowledge import documents, readers
from memory.knowledge.cutting import passages_of
from memory.models import Document, Entry, Passage, Term
from personas.errors import InvalidFile
from tests.console.conftest import HER, signed_in, words_of
from tests.support.chat import Chat
from tests.support.scripted_model import calls, says
from tests.support.serving import serving

RULES = "# Club rules\n\n## Dues\n\nDues are forty crowns, paid each March.\n\n## Smoker\n\nBurn only pine needles."
ASKS = "Iris, how much are the dues?"


def pdf_of(*pages, password=None):
    writer, font = PdfWriter(), {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    fonts = DictionaryObject(
        {NameObject("/F"): DictionaryObject({NameObject(k): NameObject(v) for k, v in font.items()})}
    )
    for text in pages:
        page, stream = writer.add_blank_page(600, 800), StreamObject()
        stream.set_data(f"BT /F 12 Tf 50 700 Td ({text}) Tj ET".encode())
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        page.replace_contents(stream)
    writer.add_outline_item(title="Money", page_number=len(pages) - 1)
    if password:
        writer.encrypt(password)
    writer.write(written := io.BytesIO())
    return written.getvalue()


def word_file():
    document = docx.Document()
    document.add_heading("会费", 1)
    document.add_paragraph("每年四十元。")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("学生", "半价"), strict=True):
        cell.text = text
    document.save(written := io.BytesIO())
    return written.getvalue()


PAGE = "<html><body><script>no()</script><article><h1>Dues</h1><p>%s</p></article></body></html>" % (
    "Forty crowns. " * 30
)


@pytest.mark.parametrize(
    ("name", "content", "passages"),
    [
        ("a.md", RULES.encode(), ["[n > Club rules > Dues] Dues are forty", "[n > Club rules > Smoker] Burn only"]),
        (
            "a.TXT",
            "会费\r\n====\r\n每年三月交四十元，学生可以半价。".encode("gb18030"),
            ["[n > 会费] 每年三月交四十元"],
        ),
        ("a.md", "```\n# not a heading\n```".encode("utf-16"), ["[n] ```\n# not a heading"]),
        ("a.pdf", pdf_of("Welcome.", "Forty crowns."), ["[n > p. 1] Welcome.", "[n > Money > p. 2] Forty crowns."]),
        ("a.docx", word_file(), ["[n > 会费] 每年四十元。\n\n学生 | 半价"]),
        ("a.html", PAGE.encode(), ["[n > Dues] Forty crowns."]),
    ],
    ids=["markdown", "gb18030", "utf-16", "pdf", "word", "page"],
)
def test_each_format_is_cut_along_its_headings(name, content, passages):
    found = list(passages_of("n", readers.read(name, content)))
    assert [text[: len(start)] for text, start in zip(found, passages, strict=True)] == passages


def test_a_long_section_loses_no_word():
    text = " ".join(f"Sentence {number} is here." for number in range(500))
    found = list(passages_of("n", readers.read("a.txt", text.encode())))
    assert (" ".join(each.removeprefix("[n] ") for each in found), max(map(len, found)) < 810) == (text, True)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf_of("", ""), "OCR"),
        ("locked.pdf", pdf_of("Hi", password="x"), "password"),
        ("cut.pdf", pdf_of("Hi")[:90], "damaged"),
        ("cut.docx", word_file()[:900], "damaged"),
        ("old.doc", b"\xd0\xcf", "is not Markdown"),
        ("big.txt", b"a" * (readers.MAX_BYTES + 1), "15 MiB"),
    ],
    ids=["scan", "locked", "cut pdf", "cut word", "doc", "big"],
)
def test_what_cannot_be_read_is_refused_with_its_cause(name, content, cause):
    with pytest.raises(InvalidFile, match=cause):
        readers.read(name, content)


def test_a_passage_comes_with_its_source_only_when_it_is_relevant(operate, private, model, real_embedder):
    assert operate("knowledge", name="Rules", text=RULES)["result"] == {"added": 2}
    private.say("good morning!")
    assert "crowns" not in model.text_of()
    private.say(ASKS)
    assert 'passage: "[Rules > Club rules > Dues] Dues are forty crowns' in model.text_of()
    assert "pine needles" not in model.text_of()


def test_a_limited_document_is_in_exactly_the_chosen_chats(operate, group, private, model, real_embedder):
    operate("knowledge", name="Rules", text=RULES, channels=["qq:garden"])
    group.say(ASKS)
    assert "forty crowns" in model.text_of()
    chats.change_settings(group.channel, privacy="open")
    for chat in (private, Chat(group.persona, "qq:other", "group")):
        chat.say(ASKS)
        assert "forty crowns" not in model.text_of()


def test_replacing_and_deleting_reach_every_passage_and_a_bad_upload_loses_nothing(
    operate, api, recalled, private, real_embedder
):
    def known():
        return [each["text"] for each in recalled("qq:ann", "dues", kinds=["passage"])]

    private.post("hello")
    entries, terms = Entry.objects.count(), Term.objects.count()
    operate("knowledge", name="Rules", text=RULES, channels=["qq:ann"])
    operate("knowledge", name="Rules", text="Dues are fifty crowns.")
    assert known() == ["[Rules] Dues are fifty crowns."]
    scan = {"persona": "iris", "name": "Rules", "file": SimpleUploadedFile("a.pdf", pdf_of(""))}
    operations.run(receipt := api.post("/api/v1/knowledge/", scan, format="multipart").json()["operation"])
    assert "OCR" in api.get(f"/api/v1/operations/{receipt}/").json()["error"]
    assert known() == ["[Rules] Dues are fifty crowns."]
    [document] = api.get("/api/v1/knowledge/").json()["results"]
    assert api.delete(f"/api/v1/knowledge/{document['id']}/").status_code == 204
    assert (known(), Entry.objects.count(), Term.objects.count()) == ([], entries, terms)


def test_of_two_uploads_the_later_wins_in_whatever_order_they_are_read(persona, real_embedder):
    first, second = (knowledge.give(persona, "n", [], file=("a.txt", text)) for text in (b"first", b"second"))
    for each in (second, first):
        operations.run(each.pk)
    assert Passage.objects.get().text == "[n] second"


def test_the_console_takes_an_address_and_shows_why_a_private_one_fails(persona, configure, real_embedder):
    def add():
        console.post(f"{HER}knowledge/", {"url": site.url, "name": "Site"})
        operations.run(Document.objects.get().operation)
        return words_of(console.get(f"{HER}knowledge/"))

    console = signed_in()
    with serving(lambda request: (200, {"Content-Type": "text/html"}, PAGE.encode())) as site:
        assert "It is a private address." in add()
        configure(web_fetch_hosts=site.url)
        assert "Passages: 1 anywhere" in add()


def test_a_restore_does_not_open_a_document_that_was_limited_since(operate, group, real_embedder):
    group.post("hello")
    operate("knowledge", name="Rules", text=RULES, channels=["qq:garden"])
    later = restrictions.gather()
    operate("knowledge", name="Rules", text=RULES)
    restrictions.narrow(later, is_later=True)
    assert (Document.objects.get().channels, Passage.objects.filter(origins=[]).count()) == (["qq:garden"], 0)


def test_a_document_is_recalled_in_its_chat_before_anyone_has_written_there(operate, recalled, real_embedder):
    operate("knowledge", name="Rules", text=RULES, channels=["qq:new"])
    assert "forty crowns" in recalled("qq:new", "dues")[0]["text"]
    assert recalled("qq:other", "dues") == []


@pytest.mark.parametrize("take_away", [documents.delete, lambda it: documents.limit(it, ["qq:other"])])
def test_a_passage_that_she_looked_up_leaves_her_prompt_with_its_document(
    operate, private, model, real_embedder, take_away
):
    operate("knowledge", name="Rules", text=RULES, channels=["qq:ann"])
    model.will(calls("memory_search", {"query": "dues"}), says("Found it."))
    private.say("hm")
    private.say("hi")
    assert "forty crowns" in model.text_of()
    take_away(private.persona.documents.get())
    private.say("hi")
    assert "forty crowns" not in model.text_of()
