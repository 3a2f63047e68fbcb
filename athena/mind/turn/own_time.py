"""Keeping what she writes in her own time: the day's plan, a page of her diary, or a note on what she has read."""

import json
import re
from contextlib import suppress
from datetime import datetime, timedelta

from athena.core.language import tr
from athena.core.text import as_a_word, clip, storable
from athena.mind.consent.addresses import FETCH
from athena.mind.context import intentions
from athena.mind.life import doings, plan_text, plans
from athena.mind.models import Stimulus, ToolCall
from athena.mind.prompt.world import Contact
from athena.mind.registry import Scene
from memory import store
from memory.consolidation import capacity
from memory.models import DiaryEntry, Doing, Interest, Memory, Note
from memory.search.terms import telling_terms
from personas.errors import AthenaError

LONGEST_PAGE, MOST_LINKS = 600, 3  # tokens, and addresses in a note
_CURIOUS = re.compile(r"`?[\[【]curious[\]】]`?[:：]?(.*)", re.I)


def keep(scene: Scene, written: str) -> None:
    """Under the turn's lease."""
    keepers = {Stimulus.MORNING: _keep_plan, Stimulus.EVENING: _keep_page, Stimulus.READING: _keep_note}
    keepers[scene.stimuli[0].kind](scene, storable(written))


def do(scene: Scene, text: str, start: datetime, end: datetime, state: str) -> None:
    """It takes the place of whatever she had planned for that time."""
    doings.clear(scene.persona.pk, start, end)
    text = _without_contacts(scene, text) if scene.channel is None else text
    doing = Doing(text=clip(text, 100), starts_at=start, ends_at=end, state=state, happened_at=start)
    doing.has_begun = state == Doing.State.ASLEEP and start <= scene.now() and not scene.is_woken_by(Stimulus.MORNING)
    _store(scene, doing)


def _store(scene: Scene, memory: Memory) -> None:
    store.keep(memory, **plans.as_hers(scene, memory))


def _keep_plan(scene: Scene, written: str) -> None:
    now, has_read = scene.now(), False
    if lines := plan_text.read_plan(written, now):
        doings.clear(scene.persona.pk, now, now + timedelta(days=2))
    for line in lines:
        if line.to:
            with suppress(AthenaError):  # she may not write to them, and no second call is spent on telling her
                plans.reach_out(scene, line.to, _without_contacts(scene, line.text, but=line.to), max(line.start, now))
        else:
            state = Doing.State.FREE if line.state == Doing.State.READING and has_read else line.state
            has_read |= line.state == Doing.State.READING
            do(scene, line.text or tr("asleep"), line.start, line.end, state)


def _keep_page(scene: Scene, written: str) -> None:
    if page := _CURIOUS.sub("", written).strip():
        _store(scene, DiaryEntry(text=clip(page, LONGEST_PAGE)))
    stores = {each.kind: each for each in capacity.stores(scene.persona.pk, [], scene.options)}
    for topic in [each.strip()[:300] for each in _CURIOUS.findall(written)][:1]:
        is_new = topic and not Interest.objects.filter(persona=scene.persona, text__iexact=topic).exists()
        if is_new and stores[Interest.KIND].used < stores[Interest.KIND].capacity:
            _store(scene, Interest(text=topic))


def _keep_note(scene: Scene, written: str) -> None:
    """With nothing read, it would be her own guess passed off as knowledge."""
    calls = list(scene.turn.tool_calls.filter(state=ToolCall.State.DONE, name__in=[FETCH, "web_search"]))
    read = [json.loads(each.arguments).get("url") for each in calls if each.name == FETCH]
    found = [hit.get("url") for each in calls for hit in json.loads(each.result).get("results", ())]
    if links := list(dict.fromkeys(filter(None, read or found)))[:MOST_LINKS]:
        _store(scene, Note(topic=scene.stimuli[0].wording, body=clip(written, LONGEST_PAGE), links=links))


def _without_contacts(scene: Scene, text: str, *, but: str = "") -> str:
    """Her day is told in every chat, and whom she talks with in private is nobody else's business."""
    files = " ".join(scene.persona.files.values())
    contacts = intentions.contacts(scene.audience(), scene.now())
    theirs = {name for each in contacts if but in (each.id, each.name) for name in _names_of(each)}
    for name in sorted({name for each in contacts for name in _names_of(each)} - theirs, key=lambda it: (-len(it), it)):
        if len(name) > 1 and not re.search(as_a_word(name), files):
            is_whole = any(name in (each.id, each.name) for each in contacts)  # "Green" is a name, and "green" is not
            text = re.sub(as_a_word(name), tr("a friend"), text, flags=re.I if is_whole else 0)
    return text


def _names_of(contact: Contact) -> list[str]:
    """She may use a part of a name, or leave out its decoration."""
    return [contact.id, contact.name, *filter(telling_terms, re.findall(r"[^\W\d_]+", contact.name))]
