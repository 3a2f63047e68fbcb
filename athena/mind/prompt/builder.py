"""From a world state to a prompt that fits the model's window. A function of plain values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from athena.core.language import speaking
from athena.core.text import clip, count_that_fit, estimate_tokens, first_lines, most_that_fit, quoted
from athena.llm.types import PICTURE_TOKENS, Exchange, Profile, Request
from athena.mind.prompt.sections import SYSTEM_SECTIONS, WORLD_SECTIONS, Overrides, render
from athena.mind.prompt.transcript import fit_exchanges
from athena.mind.prompt.world import Character, PluginSection, World

# The most that a section may take, in tokens, and its greatest share of the room that is left when its turn comes.
BUDGETS = {
    "manner": (4000, 0.25),
    "lore": (4000, 0.25),
    "added": (100_000, 0.15),  # each of a plugin's sections, which also has a limit of its own
    "stimulus": (16_000, 0.4),
    "pictures": (3 * PICTURE_TOKENS, 0.4),
    "transcript": (24_000, 0.7),
    "last_word": (100_000, 0.3),
    "late_lore": (100_000, 0.3),
    "lorebook": (100_000, 0.3),
    "memory": (100_000, 0.5),
    "history": (12_000, 1.0),
}
# The most of the memory budget that each of its sections may take. Recalled memories have whatever is left.
MEMORY_SHARES = {
    "profiles": 0.25,
    "summary": 0.17,
    "people": 0.15,
    "habits": 0.07,
    "slang": 0.08,
    "style": 0.06,
    "plans": 0.12,
    "contacts": 0.25,
    "elsewhere": 0.1,
    "deep": 0.5,
    "memories": 1.0,
}
TOOLS_SHARE = 0.6
# In a small window, tools, manner and lore give way until this much is left for the chat and her memories.
WORLD_FLOOR = 1000
INSTRUCTIONS_AND_MANNER = 550
LORE_HEADING = 20
SMALLEST_CUE = 60
CUES_SHOWN = 20


@dataclass(frozen=True)
class Part:
    message: str
    section: str
    text: str


@dataclass(frozen=True)
class Prompt:
    parts: list[Part]
    tools: list[dict[str, Any]]
    exchanges: list[Exchange]
    pictures: list[bytes]

    def request(self) -> Request:
        system, user = join(self.parts, "system"), join(self.parts, "user")
        history = next((at + 1 for at, part in enumerate(self.parts) if part.section == "history"), 0)
        lasting = len(join(self.parts[:history], "user"))
        return Request(system, user, self.exchanges, self.tools, pictures=self.pictures, lasting=lasting)

    def traced(self) -> list[Part]:
        tools = [Part("tools", "tools", quoted(self.tools))] if self.tools else []
        transcript = [
            Part("transcript", f"round {number}", _transcribed(exchange))
            for number, exchange in enumerate(self.exchanges, 1)
        ]
        return [*tools, *self.parts, *transcript]


class _Room:
    def __init__(self, tokens: int) -> None:
        self.left = tokens

    def budget(self, section: str) -> int:
        most, share = BUDGETS[section]
        return max(min(most, int(self.left * share)), 0)

    def take(self, text: str) -> str:
        self.left -= estimate_tokens(text) + 1
        return text

    def take_added(self, added: Sequence[PluginSection], message: str, tools: Sequence[str]) -> dict[str, str]:
        wanted = (each for each in added if each.message == message and each.for_tool in ("", *tools))
        return {each.name: self.take(first_lines(each.text, min(each.tokens, self.budget("added")))) for each in wanted}


def _with(names: Sequence[str], added: Iterable[str], *, before: str) -> list[str]:
    return [*names[: names.index(before)], *added, *names[names.index(before) :]]


def fit_tools(tools: list[dict[str, Any]], profile: Profile, soul: str = "") -> list[dict[str, Any]]:
    """Drops tools from the end of the list, where MCP's are, until they fit. Speaking and deciding always stay."""
    spare = profile.prompt_tokens - estimate_tokens(soul) - INSTRUCTIONS_AND_MANNER - WORLD_FLOOR
    room = min(int(profile.prompt_tokens * TOOLS_SHARE), spare)
    if not profile.has_tools:
        return []
    return tools[: max(count_that_fit(lambda count: quoted(tools[:count]), len(tools), room), 2)]


def join(parts: Sequence[Part], message: str) -> str:
    return "\n\n".join(part.text for part in parts if part.message == message)


def build_system(
    her: Character,
    profile: Profile,
    tools: list[dict[str, Any]],
    overrides: Overrides,
    added: Sequence[PluginSection] = (),
) -> list[Part]:
    """Nothing here depends on the turn, so the bytes repeat and providers can cache them."""
    with speaking(her.language):
        return _system(her, profile, fit_tools(tools, profile, her.soul), overrides, added)


def _system(
    her: Character, profile: Profile, tools: list[dict[str, Any]], overrides: Overrides, added: Sequence[PluginSection]
) -> list[Part]:
    context = _context(her, profile, tools) | {"notes": overrides.notes.strip()}
    if overrides.whole is not None:
        texts = {"prompt_file": overrides.whole, "notes": render("notes", overrides, context)}
    else:
        texts = {name: render(name, overrides, context) for name in SYSTEM_SECTIONS}
        fixed = [text for name, text in texts.items() if name not in BUDGETS]
        room = _Room(profile.prompt_tokens - estimate_tokens("".join(fixed) + quoted(tools)))
        for name in ("manner", "lore"):
            spare = max(room.left - WORLD_FLOOR, 0) * 2 // 3
            texts[name] = room.take(first_lines(texts[name], min(room.budget(name), spare)))
        more = room.take_added(added, "system", context["tools"])
        texts = {name: (texts | more)[name] for name in _with(SYSTEM_SECTIONS, more, before="instructions")}
    return [Part("system", name, text) for name, text in texts.items() if text]


def build_prompt(
    world: World,
    profile: Profile,
    tools: list[dict[str, Any]],
    overrides: Overrides,
    exchanges: Sequence[Exchange] = (),
    *,
    is_last: bool = False,
) -> Prompt:
    """The soul and the stimulus always stay. This turn's tool results come next, then memory, then history."""
    with speaking(world.character.language):
        return _prompt(world, profile, fit_tools(tools, profile, world.character.soul), overrides, exchanges, is_last)


def _prompt(
    world: World,
    profile: Profile,
    tools: list[dict[str, Any]],
    overrides: Overrides,
    exchanges: Sequence[Exchange],
    is_last: bool,
) -> Prompt:
    system = _system(world.character, profile, tools, overrides, world.added)
    context: dict[str, Any] = _context(world.character, profile, tools) | {"world": world, "is_last": is_last}
    room = _Room(profile.prompt_tokens - estimate_tokens(join(system, "system") + quoted(tools)))

    def section(name: str, **items: Any) -> str:
        return render(name, overrides, context | items)

    def listed(name: str, items: Sequence[Any], tokens: int, *, newest: bool = False) -> str:
        def some(count: int) -> str:
            return section(name, items=items[-count:] if newest else items[:count], longest=longest)

        longest = max(min(tokens - 20 if name == "summary" else tokens // 3, 500), SMALLEST_CUE)
        return room.take(most_that_fit(some, len(items), tokens))

    cues = world.cues[-max(min(room.budget("stimulus") // (2 * SMALLEST_CUE), CUES_SHOWN), 1) :]
    longest_cue = max(room.budget("stimulus") // max(len(cues), 1), SMALLEST_CUE)
    texts = {
        "stimulus": room.take(section("stimulus", items=cues, longest=longest_cue)),
        "place": room.take(section("place")),
        "day": room.take(section("day")),
        "mood": room.take(section("mood")),
        "clock": room.take(section("clock")),
    }
    texts |= (more := room.take_added(world.added, "user", context["tools"]))
    most = room.budget("pictures") // PICTURE_TOKENS if profile.can_see else 0
    shown = [each for each in world.pictures if each.content][::-1][:most][::-1]
    unseen = [each for each in world.pictures if each not in shown]
    texts["pictures"] = room.take(section("pictures", items=shown, unseen=unseen))
    room.left -= PICTURE_TOKENS * len(shown)
    fitted = fit_exchanges(exchanges, room.budget("transcript"))
    room.left -= sum(exchange.estimate_tokens() for exchange in fitted)
    for name in ("last_word", "late_lore", "lorebook"):  # a small window keeps those that stand last, and weigh most
        tokens = room.budget(name)
        entries = [clip(text, max(tokens - LORE_HEADING, 1)) for text in getattr(world, name)]
        texts[name] = listed(name, entries, tokens, newest=True)
    left = for_memory = min(world.memory_tokens, room.budget("memory"))
    for name, share in MEMORY_SHARES.items():
        tokens = min(int(for_memory * share), left, world.deep_tokens if name == "deep" else left)
        texts[name] = listed(name, getattr(world, name), tokens)
        left -= estimate_tokens(texts[name]) + 1
    texts["history"] = listed("history", world.history, room.budget("history"), newest=True)
    return Prompt(
        [
            *system,
            *(Part("user", name, texts[name]) for name in _with(WORLD_SECTIONS, more, before="mood") if texts[name]),
        ],
        tools,
        fitted,
        [each.content for each in shown if each.content],
    )


def _context(her: Character, profile: Profile, tools: list[dict[str, Any]]) -> dict[str, Any]:
    return {"her": her, "model": profile.model, "tools": [tool["function"]["name"] for tool in tools]}


def _transcribed(exchange: Exchange) -> str:
    calls = zip(exchange.reply.tool_requests, exchange.results, strict=True)
    lines = [exchange.reply.text, *(f"{call.name}({call.arguments}) -> {result}" for call, result in calls)]
    return "\n".join(filter(None, lines))
