"""Every option that an operator can change while Athena runs."""

from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, field_validator


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    burst_seconds: float = Field(1.5, ge=0, le=60, description="How long she waits for further typing.")
    turns_per_minute: int = Field(
        20, ge=0, description="Turns that one sender can cause in a minute; more wait their turn. 0 is no limit."
    )
    daily_token_budget: int = Field(
        0,
        ge=0,
        description="Tokens a day (UTC) for one persona or, set without a persona, for all together. 0 is no limit.",
    )
    max_model_calls: int = Field(8, ge=1, le=50, description="Model calls in one turn.")
    history_messages: int = Field(30, ge=1, le=500, description="The least number of recent messages that she sees.")
    confirmation_seconds: int = Field(600, ge=1, le=604_800, description="How long a held tool call waits for a yes.")
    receipt_seconds: int = Field(
        120, ge=1, le=86_400, description="How long a claimed delivery waits for its receipt before it is `unknown`."
    )
    time_zone: str = Field("UTC", description="The clock of chats that have no time zone of their own.")
    group_privacy: Literal["members", "open"] = Field("members", description="The privacy that new groups start with.")
    consolidation_mode: Literal["sleep", "on_write"] = Field(
        "sleep", description="When she turns talk into memories: once a chat is quiet, or as soon as enough has come."
    )

    prompt_sections_off: list[str] = Field([], description="Names of prompt sections to leave out.")
    prompt_sections: dict[str, str] = Field(
        {}, description="Jinja text that replaces a section, by the section's name."
    )
    prompt_file: str = Field("", description="A .md or .txt file that replaces the whole system prompt.")
    prompt_notes: str = Field("", max_length=20_000, description="Text appended to the system prompt.")

    @field_validator("time_zone")
    @classmethod
    def _is_a_time_zone(cls, name: str) -> str:
        return check_time_zone(name)


def check_time_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone, such as Asia/Shanghai") from None
    return name
