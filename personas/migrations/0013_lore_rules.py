from dataclasses import asdict
from typing import Any

from django.db import migrations


def read_books_again(apps: Any, schema_editor: Any) -> None:
    """The rows of earlier releases lack positions, groups and timed effects. Her files have them."""
    from personas.errors import AthenaError
    from personas.formats.detection import read_books
    from personas.lore.entries import standing_text

    rows = apps.get_model("personas", "LoreEntry")
    for persona in apps.get_model("personas", "Persona").objects.all():
        files = persona.attachments.filter(path__istartswith="lorebooks/")
        try:
            books = read_books({each.path: bytes(each.content) for each in files})
        except AthenaError:
            continue  # a setting that was never read before is not valid, so her rows stay as they are
        old = rows.objects.filter(persona=persona, book__in=books)
        known = {each.entry["content"]: {"vector": each.vector, "embedder": each.embedder} for each in old}
        old.delete()
        rows.objects.bulk_create(
            rows(
                persona=persona,
                book=path,
                book_tokens=min(book.tokens, 1 << 30),
                entry=asdict(entry),
                **known.get(entry.content, {}),
            )
            for path, book in books.items()
            for entry in book.entries
        )
        persona.constant_lore = standing_text(entry for book in books.values() for entry in book.entries)
        persona.save(update_fields=["constant_lore"])


class Migration(migrations.Migration):
    dependencies = [("personas", "0012_her_life")]

    operations = [migrations.RunPython(read_books_again, migrations.RunPython.noop)]
