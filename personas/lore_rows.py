"""Her lore's entries as rows, made from her files, so that each can have a vector."""

from dataclasses import asdict

from personas.formats.detection import read_books
from personas.formats.lorebooks import FOLDER, Book
from personas.formats.native import LORE
from personas.lore import sections
from personas.lore.entries import standing_text
from personas.models import LoreEntry, Persona


def books_of(persona: Persona) -> dict[str, Book]:
    files = persona.attachments.filter(path__istartswith=FOLDER)
    return read_books({each.path: bytes(each.content) for each in files})


def replace_entries(persona: Persona) -> None:
    entries = [(LORE, 0, entry) for entry in sections.split(persona.lore)[1]]
    entries += [(path, book.tokens, entry) for path, book in books_of(persona).items() for entry in book.entries]
    persona.constant_lore = standing_text(entry for _, _, entry in entries)
    persona.save(update_fields=["constant_lore"])
    known = {each.entry["content"]: (each.vector, each.embedder) for each in persona.lore_entries.all()}
    persona.lore_entries.all().delete()
    rows = []
    for book, tokens, entry in entries:
        vector, embedder = known.get(entry.content, (None, ""))
        fields = {"book": book, "book_tokens": min(tokens, 1 << 30), "vector": vector, "embedder": embedder}
        rows.append(LoreEntry(persona=persona, entry=asdict(entry), **fields))  # a standing one can set off others
    LoreEntry.objects.bulk_create(rows, batch_size=500)
