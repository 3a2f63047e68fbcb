"""Text in which each message starts with a heading, and runs to the next."""

import re


def blocks_of(text: str, heading: re.Pattern[str], first_line: int = 1) -> list[tuple[int, re.Match[str], str]]:
    """The line, heading and body of each."""
    heads, blocks, line, counted = list(heading.finditer(text)), [], first_line, 0
    for head, end in zip(heads, [*(each.start() for each in heads[1:]), len(text)], strict=False):
        line, counted = line + text.count("\n", counted, head.start()), head.start()
        body = "\n".join(each.rstrip() for each in text[head.end() : end].split("\n"))
        blocks.append((line, head, body.strip()))
    return blocks
