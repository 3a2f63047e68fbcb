"""Small files of our own, in other programs' formats."""

import base64
import io
import json
import struct
import zipfile
import zlib

from tests.support.pictures import picture_of

BOOK = {
    "entries": [
        {
            "keys": [],
            "content": "The tide rules {{char}}'s town.",
            "constant": True,
            "enabled": True,
            "use_regex": True,
        },
        {"keys": ["灯塔"], "content": "@@depth 4\n灯塔建于1902年。", "enabled": True, "extensions": {"colour": "red"}},
    ]
}
DATA = {
    "name": "Wren",
    "description": "<BOT> mends nets, and distrusts {{User}}.",
    "personality": "no",
    "scenario": "A quay at dusk.",
    "first_mes": "Mind the ropes, {{user}}.",
    "mes_example": "<START>\n{{user}}: Hello.\n{{char}}: Hm.\n<start>\n{{char}}: Tide's out.",
    "alternate_greetings": ["You again."],
    "creator_notes": "Made on a Tuesday.",
    "extensions": {"their/app": {"keep": [1, None]}},
    "character_book": BOOK,
}


def card(version=2, **changes):
    return DATA | changes if version == 1 else {"spec": f"chara_card_v{version}", "data": DATA | changes}


def written(value, encoding="utf-8"):
    return json.dumps(value, ensure_ascii=False, indent=1).encode(encoding)


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def in_png(**cards):
    """After the image data, where SillyTavern writes them."""
    picture = picture_of("red")
    texts = (chunk(b"tEXt", key.encode() + b"\0" + base64.b64encode(written(each))) for key, each in cards.items())
    return picture[:-12] + b"".join(texts) + picture[-12:]


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def lines_of(*records):
    return "\n".join(json.dumps(each, ensure_ascii=False) for each in records).encode()


TAVERN_CHAT = [
    {"user_name": "unused", "character_name": "unused", "chat_metadata": {}},
    {"name": "Wren", "is_user": False, "send_date": "June 19, 2023 2:20pm", "mes": "Mind the ropes."},
    {"name": "Ann", "is_user": True, "send_date": "2023-06-19@14h21m09s", "mes": "My boat is called Puffin."},
    {"name": "System", "is_system": True, "send_date": 1687184500000, "mes": "Help", "extra": {"type": "help"}},
    {"name": "Ann", "is_user": True, "is_system": True, "send_date": "2023-06-19T14:22:00Z", "mes": "Hidden."},
]
