"""What the mind's own keys are called on a page."""

from django.utils.translation import gettext_lazy as _

SECTION_NAMES = {
    "identity": _("Her name"),
    "soul": _("Her soul"),
    "lore": _("Her world"),
    "manner": _("Her manner"),
    "instructions": _("How chats and tools work"),
    "notes": _("Operator's notes"),
    "place": _("Where she is"),
    "summary": _("Summary of this chat"),
    "history": _("Recent messages"),
    "deep": _("Deep memories"),
    "memories": _("Recalled memories"),
    "people": _("People present"),
    "habits": _("Habits and ties"),
    "elsewhere": _("Her other chats"),
    "contacts": _("Whom she could write to"),
    "plans": _("Plans"),
    "pictures": _("Pictures"),
    "mood": _("Mood"),
    "clock": _("The time"),
    "stimulus": _("What woke her"),
    "tools": _("Tools on offer"),
}
STIMULUS_NAMES = {
    "message": _("Message"),
    "confirmation": _("An answer to a held call"),
    "forgotten": _("Something was forgotten"),
    "linked": _("An account was linked"),
    "topic": _("A topic that interests her"),
    "timer": _("Timer"),
    "activity": _("An activity ended"),
    "reach_out": _("Her wish to get in touch"),
    "woke": _("She woke up"),
}
