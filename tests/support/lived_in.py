"""A persona with something on every page, and markup in every text that a chat or a model can write."""

import json
import time

from django.utils import timezone

from athena.gateway import arrivals
from athena.mind import plugins, stimuli, switches
from athena.mind.models import Stimulus
from athena.mind.turn import runner
from athena.tools import skills
from athena.tools.delegation import worker
from athena.tools.mcp import config
from athena.tools.models import DelegatedTask, Work
from athena.tools.pictures import appearance, gallery, stickers
from athena.tools.services import catalogue
from athena.upkeep import operation_kinds, operations, persona_transfer
from channels_app.connections import admissions, services
from channels_app.history import Past
from channels_app.models import Attachment
from channels_app.platforms.interface import Said
from memory.corrections import add_memories
from memory.history import add_history
from memory.knowledge import documents
from personas.formats import detection
from tests.support.chat import Chat
from tests.support.pictures import picture_of
from tests.support.scripted_model import calls, refuses, says

MARKUP = "\"'><marquee x-init=alert(1)>"


def _said(chat):
    return Said(chat=chat, chat_name=MARKUP, is_private=False, id="1", sender_id="5", text="", time=time.time())


def _equip(persona, model, private, number):
    (folder := skills.folder() / f"skill{number}").mkdir(parents=True)
    (folder / "SKILL.md").write_text(f"---\ndescription: {json.dumps(MARKUP)}\n---\n{MARKUP}")
    config.path().write_text(json.dumps({"mcpServers": {MARKUP: {}}}))
    plugins.report(MARKUP, f"{MARKUP}{number}", MARKUP)
    switches.flip("skill:skill0", persona=persona, channel=private.channel, is_on=False)
    book = json.dumps({"entries": [{"keys": [MARKUP], "comment": MARKUP, "content": MARKUP}]})
    persona_transfer.bring_in(
        detection.read_upload([(f"{number}.json", book.encode())]), slug=persona.slug, author=MARKUP
    )
    persona_transfer.set_avatar(persona, "a.png", picture_of("red"))
    add_history(persona, private.key._replace(id=f"old{number}"), "group", [Past("1", MARKUP, timezone.now(), MARKUP)])
    stickers.add(persona, picture_of((number, 0, 0)), MARKUP)
    appearance.revise(persona, description=MARKUP, reference=picture_of("red"), author=MARKUP)
    for kind in ("image", "speech"):
        catalogue.save(kind, base_url=model.url, is_enabled=True)
    work = gallery.order_as_operator(persona, kind="image", prompt=f"{MARKUP}{number}", shows_her=True)
    Work.objects.filter(pk=work.pk).update(state="done", content=picture_of("red"), media_type="image/png")
    model.will(calls("persona_task", {"action": "start", "text": MARKUP}), says(MARKUP))
    private.say("Look it up.")
    model.will(calls("task_file", {"name": MARKUP, "content": MARKUP}), says(MARKUP))
    worker.run(DelegatedTask.objects.first().pk)


def live_a_little(persona, model, number=0):
    """Each `number` brings new people and channels."""
    ann, bob = f"ann{number}{MARKUP}", f"bob{number}"
    group, private = (
        Chat(persona, f"qq:garden{number}{MARKUP}", "group", ann),
        Chat(persona, f"qq:{ann}", "private", ann),
    )
    told = group.post(f"My bees swarmed {MARKUP}", name=ann, channel_name=f"Garden {MARKUP}", channel_topic=MARKUP)
    group.post("Again?", by=bob)
    group.give_role(ann, "owner")
    cited = {"sources": [told.external_id]}
    memories = {
        "episodes": [{"summary": f"The bees swarmed {MARKUP}", "details": MARKUP, "emotions": [MARKUP]} | cited],
        "facts": [{"subject": f"qq:{ann}", "relation": MARKUP, "value": "bees"} | cited],
        "relationships": [{"person": f"qq:{ann}", "feeling": MARKUP, "closeness": 6, "note": MARKUP, "event": MARKUP}],
        "ties": [{"people": [f"qq:{ann}", f"qq:{bob}"], "description": MARKUP}],
        "deep": [dict.fromkeys(["happened", "felt", "understanding"], MARKUP)],
        "diary": [{"text": MARKUP}],
        "habits": [{"text": MARKUP}],
        "slang": [{"phrase": MARKUP, "meaning": MARKUP}],
    }
    add_memories(persona, group.channel, memories)

    model.will(calls("send_message", {"text": f"Mind the hive {MARKUP}", "valence": 0.8}, beside=MARKUP))
    group.say("Iris, the bees swarmed, what now?", name=ann)
    for name, arguments in [
        ("persona_decide", {"action": "schedule", "note": MARKUP, "in_minutes": 60}),
        ("persona_decide", {"action": "revise_soul", "new": MARKUP, "note": MARKUP}),
        ("file_write", {"path": "note.txt", "content": MARKUP}),
    ]:
        model.will(calls(name, arguments), says(MARKUP))
        private.say(MARKUP, name=ann)
    model.will(says("This one is lost."), refuses(400, MARKUP))
    group.post("Iris?", by=bob)
    group.work()
    group.deliver("failed")
    group.say("Iris!", by=bob)
    connection = services.connect(persona, "onebot11", platform=f"bridge{number}")
    arrivals.store_message(connection.pk, _said(MARKUP), [])  # it waits for approval
    admissions.decide(connection, kind="group", subject="7", state="approved")
    picture = Attachment(kind="image", content=picture_of("red", "JPEG"), media_type="image/jpeg", note=MARKUP)
    arrivals.store_message(connection.pk, _said("7"), [picture, Attachment(kind="image", problem=MARKUP)])
    persona.accounts.create(site=MARKUP, handle=MARKUP, note=MARKUP)
    _equip(persona, model, private, number)
    documents.fill(persona.documents.create(name=f"{MARKUP}{number}"), [MARKUP], [f"qq:{MARKUP}"])
    model.will(says(f"00:00-23:59 {MARKUP}"))
    stimuli.raise_stimulus(persona.pk, Stimulus(kind=Stimulus.MORNING))
    runner.run_lane(persona.pk, None)
    operations.start(persona, operation_kinds.CONSOLIDATE, {"channel": str(group.key), "passes": 1})
