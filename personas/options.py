"""Every option that an operator can change while Athena runs."""

from typing import Literal
from zoneinfo import ZoneInfo

from django.conf import settings
from pydantic import BaseModel, ConfigDict, Field, field_validator

from athena.core.phrases import phrase
from personas import quiet_hours

INSTALLATION_ONLY = ("backup_hours", "backups_kept", "backup_days")
# One chat can have its own.
PER_CHANNEL = ("chat_note", "reply_length", "max_bubbles", "typing_speed", "burst_seconds", "quiet_hours", "tools_off")


def machine_time_zone() -> str:
    return str(settings.ATHENA_MACHINE_ZONE)


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    burst_seconds: float = Field(
        1.5,
        ge=0,
        le=60,
        title=phrase("Wait for further typing (seconds)"),
        description=phrase("How long she waits for further typing."),
    )
    turns_per_minute: int = Field(
        20,
        ge=0,
        title=phrase("Turns a minute for one sender"),
        description=phrase("Turns that one sender can cause in a minute; more wait their turn. 0 is no limit."),
    )
    daily_token_budget: int = Field(
        0,
        ge=0,
        title=phrase("Tokens a day"),
        description=phrase("Tokens a day for one persona or, set without a persona, for all together. 0 is no limit."),
    )
    daily_cost_budget: float = Field(
        0, ge=0, title=phrase("Cost a day"), description=phrase("The same in money, for endpoints that have prices.")
    )
    chat_share: float = Field(
        0.6,
        gt=0,
        le=1,
        title=phrase("One chat's share"),
        description=phrase("The part of a daily budget that one chat may spend. An owner's turns do not count."),
    )
    guest_share: float = Field(
        0.25,
        gt=0,
        le=1,
        title=phrase("One guest's share"),
        description=phrase("The part of a daily budget that one guest may spend, in all chats together."),
    )
    max_bubbles: int = Field(
        4,
        ge=1,
        le=20,
        title=phrase("Bubbles in one reply"),
        description=phrase("The most messages that one long reply is cut into."),
    )
    typing_speed: float = Field(
        8,
        ge=0,
        le=1000,
        title=phrase("Typing speed"),
        description=phrase(
            "Sets the pause before each further bubble, in Chinese characters or short words a second. 0 is no pause."
        ),
    )
    reply_length: int = Field(
        0,
        ge=0,
        le=100_000,
        title=phrase("Reply length (characters)"),
        description=phrase("The length that she is asked to keep a reply within. With 0 she writes a sentence or two."),
    )
    quiet_hours: str = Field(
        "",
        title=phrase("Quiet hours"),
        description=phrase(
            "As 23:00-07:00, or `none`. In them she starts nothing, and in a group answers only when addressed."
        ),
    )
    chat_note: str = Field(
        "",
        max_length=2000,
        title=phrase("Note about the chat"),
        description=phrase("What she should know of the chat, or how to behave in it."),
    )
    tools_off: list[str] = Field(
        [], title=phrase("Tools that are off"), description=phrase("Names of tools that she is not offered.")
    )
    daily_life: bool = Field(
        True,
        title=phrase("A life of her own"),
        description=phrase("She plans her day, follows things up and writes her diary, while people talk to her."),
    )
    morning_hour: int = Field(
        7, ge=0, le=11, title=phrase("Her morning (hour)"), description=phrase("When she plans her day, once awake.")
    )
    evening_hour: int = Field(
        22, ge=12, le=23, title=phrase("Her evening (hour)"), description=phrase("When she writes her diary.")
    )
    night_hours: str = Field(
        "22:30-08:00",
        title=phrase("Night"),
        description=phrase("The hours, by each chat's clock, in which she does not write first. `none` for no night."),
    )
    soul_changes: Literal["ask", "open"] = Field(
        "ask",
        title=phrase("Her own changes to her soul"),
        description=phrase("With `open`, she applies her own soul proposals if they draw only on open memories."),
    )
    max_model_calls: int = Field(
        8, ge=1, le=50, title=phrase("Model calls in a turn"), description=phrase("Model calls in one turn.")
    )
    history_messages: int = Field(
        15,
        ge=1,
        le=500,
        title=phrase("Recent messages in view"),
        description=phrase(
            "The least number of recent messages that she sees. Of short ones she sees up to four times that."
        ),
    )
    confirmation_seconds: int = Field(
        600,
        ge=1,
        le=604_800,
        title=phrase("Wait for a yes (seconds)"),
        description=phrase("How long a held tool call waits for a yes."),
    )
    receipt_seconds: int = Field(
        120,
        ge=1,
        le=86_400,
        title=phrase("Wait for a receipt (seconds)"),
        description=phrase("How long a claimed delivery waits for its receipt before it is `unknown`."),
    )
    time_zone: str = Field(
        default_factory=machine_time_zone,
        title=phrase("Time zone"),
        description=phrase("The clock of chats that have no time zone of their own, and of the daily budgets."),
    )
    group_privacy: Literal["members", "open"] = Field(
        "members", title=phrase("Privacy of new groups"), description=phrase("The privacy that new groups start with.")
    )
    consolidation_mode: Literal["sleep", "on_write"] = Field(
        "sleep",
        title=phrase("When she thinks back"),
        description=phrase(
            "When she turns talk into memories: in sleep or a quiet chat, or as soon as enough has come."
        ),
    )
    quiet_seconds: int = Field(
        900,
        ge=1,
        title=phrase("A quiet chat (seconds)"),
        description=phrase("How long a chat must be silent to count as quiet."),
    )
    fidelity_pass: bool = Field(
        False,
        title=phrase("Second opinion"),
        description=phrase("A second opinion on each consolidation, for up to two more calls."),
    )
    memory_tokens: int = Field(
        2970,
        ge=0,
        le=100_000,
        title=phrase("Memory in a prompt (tokens)"),
        description=phrase("Tokens of a prompt for all memory."),
    )
    lore_tokens: int = Field(
        2500,
        ge=0,
        title=phrase("Lore (tokens)"),
        description=phrase("Tokens of a prompt for the lore that the talk calls for."),
    )
    deep_tokens: int = Field(
        600,
        ge=0,
        le=100_000,
        title=phrase("Deep memories in a prompt (tokens)"),
        description=phrase("Of the tokens for all memory, the most for deep memories."),
    )
    summary_tokens: int = Field(
        400, ge=50, le=4000, title=phrase("Summary (tokens)"), description=phrase("The size of a channel's summary.")
    )
    deep_capacity: int = Field(
        128, ge=0, title=phrase("Deep memories"), description=phrase("Deep memories for each audience.")
    )
    deep_characters: int = Field(
        100_000,
        ge=0,
        title=phrase("Deep memories (characters)"),
        description=phrase("Characters of deep memory for each audience."),
    )
    episode_capacity: int = Field(
        1000, ge=0, title=phrase("Episodes"), description=phrase("Episodes for each audience.")
    )
    fact_capacity: int = Field(
        2000, ge=0, title=phrase("Facts"), description=phrase("Facts for each audience, superseded ones included.")
    )
    relationship_capacity: int = Field(
        1000,
        ge=0,
        title=phrase("Relationship history"),
        description=phrase("Entries of relationship history for each audience."),
    )
    tie_capacity: int = Field(
        500, ge=0, title=phrase("Ties"), description=phrase("Ties between people for each audience.")
    )
    habit_capacity: int = Field(100, ge=0, title=phrase("Habits"), description=phrase("Habits for each audience."))
    diary_capacity: int = Field(
        1000, ge=0, title=phrase("Diary entries"), description=phrase("Diary entries for each audience.")
    )
    interest_capacity: int = Field(
        30,
        ge=0,
        title=phrase("Interests"),
        description=phrase("Interests for each audience, besides those in her files."),
    )
    slang_capacity: int = Field(
        200, ge=0, title=phrase("Slang"), description=phrase("Words and running jokes for each audience.")
    )
    goal_capacity: int = Field(20, ge=0, title=phrase("Goals"), description=phrase("Goals for each channel."))
    timer_capacity: int = Field(
        50, ge=0, title=phrase("Timers"), description=phrase("Running timers for each channel.")
    )

    tool_output_tokens: int = Field(
        4000,
        ge=200,
        le=6000,
        title=phrase("Tool output (tokens)"),
        description=phrase("Tokens that she is shown of an MCP or plugin result."),
    )
    web_fetch_hosts: str = Field(
        "",
        max_length=2000,
        title=phrase("Private addresses that she may fetch"),
        description=phrase("As host:port, with spaces between. No other private address is fetched."),
    )
    shell_enabled: bool = Field(
        False, title=phrase("Shell"), description=phrase("She may run commands, in a sandbox with no network.")
    )
    shell_seconds: int = Field(
        30, ge=1, le=600, title=phrase("Longest command (seconds)"), description=phrase("How long one command may run.")
    )
    task_model_calls: int = Field(
        30,
        ge=1,
        le=1000,
        title=phrase("Model calls for a task"),
        description=phrase("Model calls in one delegated task."),
    )
    task_token_budget: int = Field(
        300_000,
        ge=1000,
        title=phrase("Tokens for a task"),
        description=phrase("Tokens that one delegated task may spend."),
    )
    task_minutes: int = Field(
        30,
        ge=1,
        le=1440,
        title=phrase("Longest task (minutes)"),
        description=phrase("How long one delegated task may run."),
    )
    tasks_at_once: int = Field(
        3,
        ge=0,
        le=20,
        title=phrase("Tasks at once"),
        description=phrase("Her tasks that may run together. With 0 she cannot delegate."),
    )
    task_capacity: int = Field(4096, ge=0, title=phrase("Tasks"), description=phrase("Tasks in her archive."))
    task_archive_mib: int = Field(
        1024, ge=0, title=phrase("Task archive (MiB)"), description=phrase("The size of her task archive.")
    )
    task_mib: int = Field(
        64,
        ge=1,
        title=phrase("One task (MiB)"),
        description=phrase("The size of one task's brief, steps, files and report."),
    )
    gallery_mib: int = Field(
        2048,
        ge=0,
        title=phrase("Gallery (MiB)"),
        description=phrase("The size of the pictures and videos that she keeps."),
    )
    works_per_day: int = Field(
        20, ge=0, title=phrase("Pictures and videos a day"), description=phrase("How many she may have made in a day.")
    )
    sticker_capacity: int = Field(500, ge=0, title=phrase("Stickers"), description=phrase("Stickers in her library."))
    voice: str = Field(
        "", max_length=100, title=phrase("Voice"), description=phrase("Her voice. Empty is the speech service's first.")
    )
    voice_is_locked: bool = Field(
        False, title=phrase("Lock her voice"), description=phrase("She cannot choose another voice herself.")
    )
    appearance_is_locked: bool = Field(
        True, title=phrase("Lock her appearance"), description=phrase("She cannot change her appearance herself.")
    )

    trace_days: int = Field(
        30,
        ge=0,
        le=36_500,
        title=phrase("Keep traces (days)"),
        description=phrase("How long a turn's prompts, steps and tool calls are kept. 0 is for ever."),
    )
    attention_days: int = Field(
        30,
        ge=0,
        le=36_500,
        title=phrase("Keep attention records (days)"),
        description=phrase("How long the reasons why a message did or did not wake her are kept. 0 is for ever."),
    )
    failed_trace_days: int = Field(
        90,
        ge=0,
        le=36_500,
        title=phrase("Keep failed traces (days)"),
        description=phrase("How long the trace of a failed or unresolved turn is kept. 0 is for ever."),
    )
    delivery_days: int = Field(
        90,
        ge=0,
        le=36_500,
        title=phrase("Keep receipts (days)"),
        description=phrase("How long the receipt of a message that she sent is kept. 0 is for ever."),
    )
    mood_days: int = Field(
        90,
        ge=0,
        le=36_500,
        title=phrase("Keep moods (days)"),
        description=phrase("How long the history of her mood is kept. 0 is for ever."),
    )
    usage_days: int = Field(
        400,
        ge=0,
        le=36_500,
        title=phrase("Keep usage (days)"),
        description=phrase("How long the tokens and cost of each model call are kept. 0 is for ever."),
    )
    backup_hours: int = Field(
        24,
        ge=0,
        le=8760,
        title=phrase("Back up every (hours)"),
        description=phrase("Hours between scheduled backups of the whole installation. With 0 there are none."),
    )
    backups_kept: int = Field(
        7,
        ge=0,
        le=10_000,
        title=phrase("Automatic backups to keep"),
        description=phrase(
            "How many of each kind are kept: scheduled, before a restore, before an upgrade. 0 keeps all."
        ),
    )

    backup_days: int = Field(
        30,
        ge=0,
        le=36_500,
        title=phrase("Keep automatic backups (days)"),
        description=phrase(
            "How long an automatic backup is kept, since it holds what is forgotten later. 0 is for ever."
        ),
    )
    prompt_sections_off: list[str] = Field([], description="Names of prompt sections to leave out.")
    prompt_sections: dict[str, str] = Field(
        {}, description="Jinja text that replaces a section, by the section's name."
    )
    prompt_file: str = Field(
        "",
        title="Replace the whole system prompt",
        description="A .md or .txt file that replaces the whole system prompt.",
    )
    prompt_notes: str = Field(
        "", max_length=20_000, title="Operator's notes", description="Text appended to the system prompt."
    )

    @field_validator("time_zone")
    @classmethod
    def _is_a_time_zone(cls, name: str) -> str:
        return check_time_zone(name)

    @field_validator("quiet_hours", "night_hours")
    @classmethod
    def _are_hours(cls, written: str) -> str:
        quiet_hours.read(written)
        return written

    @field_validator("tools_off")
    @classmethod
    def _leaves_her_speech(cls, names: list[str]) -> list[str]:
        if "send_message" in names:
            raise ValueError(phrase("She cannot do without send_message. To silence her in a chat, use /quiet"))
        return names


def check_time_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(phrase("{!r} is not a time zone, such as Asia/Shanghai", name)) from None
    return name
