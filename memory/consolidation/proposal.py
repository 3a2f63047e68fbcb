"""What she may answer when she thinks back. An operator's additions take the same form."""

from datetime import date, time
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator, model_validator

from athena.core.json_errors import causes_of
from athena.core.text import parse_json
from athena.llm.markup import unfenced
from personas.errors import Invalid

Short = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1500)]
Optional = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1500)]
_DIARY_KEYS = ("diary", "interests", "soul")


class _Strict(BaseModel):
    # An unknown key is an error: a misspelt layer would otherwise be dropped while the cursor moved on.
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_means_absent(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {key: inner for key, inner in value.items() if inner is not None and (key, inner) != ("at", "")}


class Change(_Strict):
    sources: list[str] = []
    replaces: list[str] = []


class NewEpisode(Change):
    summary: Text
    details: Optional = ""
    emotions: list[Short] = []


class NewFact(Change):
    subject: Short
    relation: Short
    value: Short
    true_from: date | None = None
    true_until: date | None = None
    one_of_many: bool = False
    aspect: Literal["", "name", "vital", "lately", "likes"] = ""
    occasions: list[Short] = Field([], max_length=12)


class NewRelationship(Change):
    person: Short
    feeling: Optional = ""
    closeness: int | None = Field(None, ge=0, le=10)
    note: Optional = ""
    event: Optional = ""


class NewTie(Change):
    people: list[Short] = Field(min_length=2, max_length=2)
    description: Text


class NewDeepMemory(Change):
    happened: Text
    felt: Text
    understanding: Text


class NewHabit(Change):
    text: Short
    person: Short | None = None


class NewDiaryEntry(Change):
    text: Text


class NewInterest(Change):
    text: Short


class NewFollowUp(Change):
    note: Short
    on: date
    at: time | None = None
    person: Short | None = None
    yearly: bool = False


class NewNickname(Change):
    name: Short


class NewSlang(Change):
    phrase: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40)]
    meaning: Short


class NewStyleExample(Change):
    """Its one source is the example."""


class SoulChange(_Strict):
    old: Optional = ""
    new: Optional = ""
    reason: Text
    sources: list[str] = []


class Proposal(_Strict):
    episodes: list[NewEpisode] = []
    facts: list[NewFact] = []
    relationships: list[NewRelationship] = []
    ties: list[NewTie] = []
    deep: list[NewDeepMemory] = []
    habits: list[NewHabit] = []
    follow_ups: list[NewFollowUp] = []
    nicknames: list[NewNickname] = []
    slang: list[NewSlang] = []
    style: list[NewStyleExample] = []
    diary: list[NewDiaryEntry] = []
    interests: list[NewInterest] = []
    soul: SoulChange | None = None
    let_go: list[str] = []
    next: Literal["done", "defer", "read"] = "done"
    page: int = 2

    @field_validator("style")
    @classmethod
    def _one_example_for_each_source(cls, entries: list[NewStyleExample]) -> list[NewStyleExample]:
        return [
            entry.model_copy(update={"sources": sources})
            for entry in entries
            for sources in [[each] for each in entry.sources] or [[]]
        ]

    def changes(self) -> list[Change]:
        return [
            *self.episodes,
            *self.facts,
            *self.relationships,
            *self.ties,
            *self.deep,
            *self.habits,
            *self.follow_ups,
            *self.nicknames,
            *self.slang,
            *self.style,
            *self.diary,
            *self.interests,
        ]


def check(value: Any) -> Proposal:
    try:
        return Proposal.model_validate(value)
    except ValidationError as error:
        raise Invalid(" ".join(causes_of(error)[:6])) from None


def read(answer: str) -> Proposal:
    text = unfenced(answer)
    return check(parse_json(text[text.find("{") : text.rfind("}") + 1] or text))


def wire_schema(*, is_diary: bool) -> dict[str, Any]:
    """For servers that hold a model to it: only this pass's keys, with the sources that small models leave out.

    It has no length limits, which grammar-based servers expand character by character.
    """

    def lean(schema: Any) -> Any:
        if isinstance(schema, dict):
            return {
                key: lean(inner)
                for key, inner in schema.items()
                if key not in ("maxLength", "maxItems", "title", "default")
            }
        return [lean(inner) for inner in schema] if isinstance(schema, list) else schema

    schema = dict(lean(Proposal.model_json_schema()))
    keys = [key for key in schema["properties"] if key == "let_go" or (key in _DIARY_KEYS) == is_diary]
    schema["properties"] = {key: schema["properties"][key] for key in keys}
    schema["$defs"] = {name: each for name, each in schema["$defs"].items() if f"/{name}'" in str(schema["properties"])}
    for entry in schema["$defs"].values():
        entry["properties"]["sources"] = {"type": "array", "items": {"type": "integer"}}
        entry["required"] = [*entry.get("required", ()), "sources"]
    return schema | ({"required": ["diary"]} if is_diary else {})
