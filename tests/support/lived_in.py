"""A persona with something on every page, and markup in every text that a chat or a model can write."""

import time

from athena.upkeep import jobs, operations
from channels_app.connections import admissions, arrivals, services
from channels_app.models import Attachment
from channels_app.platforms.interface import Said
from memory.editing import add_memories
from tests.support.chat import Chat
from tests.support.pictures import picture_of
from tests.support.scripted_model import calls, refuses, says

MARKUP = "\"'><marquee x-init=alert(1)>"


def _said(chat):
    return Said(chat=chat, chat_name=MARKUP, is_private=False, id="1", sender_id="5", text="", time=time.time())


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
    operations.start(persona, jobs.CONSOLIDATE, {"channel": str(group.key), "passes": 1})
