"""How much one web process takes in. docs/api.md states these; those of rate are in athena/api/rates.py."""

MAX_BODY = MAX_FRAME_BYTES = 1 << 20
MAX_BULK_BODY = 16 << 20
# A bridge answers with a whole file or a large group's members in one frame.
MAX_BRIDGE_FRAME = 16 << 20

# A body up to this size is small. Larger ones wait on disk until there is room for them in memory.
SMALL_BODY = 128 << 10
ROOM_FOR_BODIES = 2 * MAX_BULK_BODY
SECONDS_FOR_ROOM = 60
ROOM_FOR_FRAMES = 4 << 20  # of one socket, which is not read while it is full
ROOM_FOR_UNSENT = 8 << 20  # of one socket or streamed answer, which then waits for its reader

# (for one token or browser, in all)
AT_ONCE = {"http": (500, 2000), "websocket": (2000, 10_000)}
AT_ONCE_FOR_A_USER = 20  # of each kind, for a token that any visitor may hold

_BULK_ROUTES = ("personas", "history", "attention/replay", "imports", "stickers", "appearances", "knowledge")
_BULK_PATHS = ("/admin/", "/v1/chat/", *(f"/api/v1/{route}/" for route in _BULK_ROUTES))


def largest_body(path: str) -> int:
    return MAX_BULK_BODY if path.startswith(_BULK_PATHS) else MAX_BODY


def largest_frame(path: str) -> int:
    return MAX_BRIDGE_FRAME if path.startswith("/ws/connect/") else MAX_FRAME_BYTES
