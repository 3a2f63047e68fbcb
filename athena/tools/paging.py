from typing import Any

from personas.text import estimate_tokens

PAGE_TOKENS = 3500


def page_of(text: str, offset: int) -> dict[str, Any]:
    """By tokens, so that a page of Chinese is not cut again on its way into the prompt."""
    page = text[offset : offset + PAGE_TOKENS * 4]
    while (size := estimate_tokens(page)) > PAGE_TOKENS:
        page = page[: len(page) * PAGE_TOKENS // size - 1]
    end = offset + len(page)
    return {"content": page} | ({"next_offset": end} if end < len(text) else {})
