import json
import re
from datetime import datetime
from typing import Any

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from athena.console.names import SECTION_NAMES, STIMULUS_NAMES
from athena.console.states import look_of
from athena.core.phrases import Phrase, phrase, translated
from athena.core.text import parse_json
from athena.llm.usage import failing_endpoints
from personas.errors import Invalid

register = template.Library()


@register.simple_tag(takes_context=True)
def at(context: Any, name: str, *arguments: object) -> str:
    """The address of a page of the persona being shown."""
    return reverse(f"console:{name}", args=[context["persona"].slug, *arguments])


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<span class="material-symbols-outlined" aria-hidden="true" data-icon="{}"></span>', name)


@register.simple_tag
def state(value: str, of: str = "") -> str:
    look = look_of(value, of)
    return format_html('<span class="state {}">{}{}</span>', look.tone, icon(look.icon), look.label)


@register.filter
def said(sentence: object) -> str:
    return translated(str(sentence))


@register.filter
def section_name(name: str) -> object:
    if name.startswith("round "):  # the key of each exchange with her tools
        return translated(phrase("round {}", name.removeprefix("round ")))
    return SECTION_NAMES.get(name, name)


@register.filter
def stimulus_name(kind: str) -> object:
    return STIMULUS_NAMES.get(kind, kind)


@register.filter
def state_name(value: str) -> object:
    return look_of(value).label


@register.filter
def kind_icon(kind: str) -> str:
    return "group" if kind == "group" else "person"


@register.filter
def before_colon(label: object) -> str:
    """A choice's name, without its explanation."""
    return re.split("[:：]", str(label))[0]


@register.filter
def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


@register.filter
def indented(value: object) -> str:
    """JSON laid out for reading. Text that is not JSON is shown as it was written."""
    try:
        return json.dumps(parse_json(value) if isinstance(value, str) else value, ensure_ascii=False, indent=2)
    except Invalid:
        return str(value)


@register.filter
def money(amount: float) -> str:
    return f"{amount:,.2f}" if amount >= 1 or not amount else f"{amount:.4f}"


@register.simple_tag
def progress_of(report: str) -> str:
    """A bar for a report such as "Stored 500 of 1,000", and one with no end for any other."""
    if isinstance(report, Phrase) and "} of {" in report.template:
        done, total = (each.replace(",", "") for each in report.values[:2])
        return format_html('<progress value="{}" max="{}"></progress>', done, total)
    return format_html("<progress>{}</progress>", report)


@register.simple_tag
def upload_limit() -> str:
    """For shell.js, which refuses a file before it is sent."""
    mib, refusal = settings.DATA_UPLOAD_MAX_MEMORY_SIZE >> 20, translated(phrase("It is larger than {} MiB.", "{}"))
    return format_html('<i id="upload-limit" hidden data-mib="{}" data-refusal="{}"></i>', mib, refusal)


register.simple_tag(failing_endpoints)


@register.filter
def is_to_come(moment: datetime | None) -> bool:
    return moment is not None and moment > timezone.now()
