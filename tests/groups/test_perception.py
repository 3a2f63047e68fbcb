"""What she is shown of a group besides its words, in a turn and in her memory."""

import base64

import pytest

from athena.gateway import arrivals
from athena.llm import routing
from athena.llm.models import Endpoint, Route
from athena.mind.context import picture_descriptions
from athena.upkeep.records import learned
from channels_app import media
from channels_app.connections import admissions, services
from channels_app.models import Attachment, Membership, Message
from channels_app.platforms.interface import Recalled, Said
from memory.forgetting.service import forget
from memory.forgetting.targets import Target
from tests.support.chat import Chat
from tests.support.pictures import picture_of
from tests.support.scripted_model import refuses, says

AT_HER = {"mentions_persona": True}


def picture(colour="red"):
    return [media.receive(Attachment(kind="image"), picture_of(colour))]


def lively_talk(group):
    group.post("", by="bo", id="card", attachments=[Attachment(kind="card", note="Otters hold hands https://b23.tv/x")])
    group.post("", by="cy", act="join", sender_rank="admin")
    group.post("@bo look", mentions={"bo": "bo"}, sender_rank="owner")
    group.post("", by="cy", attachments=[Attachment(kind="forward", note="Dee: the key is under the mat\nEd: ok")])
    group.post("", by="bo", act="poke", mentions={"cy": ""})
    group.post("👍", by="cy", act="react", reply_to="card")
    group.post("", by="cy", act="mute", mentions={"bo": "Bo"})
    group.post("so sweet", reply_to="card")
    group.post("", by="bo", act="leave")


def test_a_turn_sees_it_all_and_no_empty_string(group, model):
    lively_talk(group)
    group.say("Iris?", **AT_HER)
    for line in (
        '"Bo", with a card "Otters hold hands https://b23.tv/x"\n',
        '"Cy", joining the group',
        '"Ann": "@Bo look"',
        '"Cy", forwarding this chat log "Dee: the key is under the mat\\nEd: ok"',
        '"Bo", poking "Cy"',
        '"Cy", reacting with "👍", to "Bo: [card: Otters hold hands',
        '"Cy", muting "Bo"',
        '"Bo", leaving the group',
        'The group belongs to "Ann"\nIts admins: "Cy"\n',
    ):
        assert line in model.text_of()
    assert '""' not in model.text_of()
    assert (len(model.requests), Membership.objects.filter(identity__external_id="bo").exists()) == (1, False)


def test_memory_sees_it_too(group, model, think_back, recalled):
    lively_talk(group)
    think_back(group)
    for words in (
        "[card: Otters hold",
        "[poked Cy]",
        "under the mat",
        'answering "Bo: [card: Otters',
        "[left the group]",
    ):
        assert words in model.text_of()
    assert recalled("qq:garden", "otters")[0]["sources"] == ["card"]


def test_she_does_not_say_a_copy_of_such_a_line(private, model):
    model.will(says('[Mon 12:00] you, poking "Ann"\nGot you.'))
    assert private.say("hi") == ["Got you."]


def test_pokes_and_reactions_at_her_wake_her_within_limits(group, model, clock):
    def wakes(by, text="", **fields):
        return group.post(text, by=by, **fields).attention.wake

    group.say("Iris?", **AT_HER)
    hers = Message.objects.get(sender=None).external_id
    assert [wakes("bo", act="poke", **AT_HER) for _ in range(3)] == [True, True, False]
    assert [wakes("bo", "👍", act="react", reply_to=hers) for _ in range(2)] == [True, False]
    assert [wakes(name, act="poke", **AT_HER) for name in "cde"] == [True, True, False]
    group.work()
    assert 'A small gesture to you. It may need no answer:\n[Mon 12:00] "D", poking you' in model.text_of()
    clock.jump(minutes=11)
    assert wakes("bo", act="poke", **AT_HER)


def test_an_edit_replaces_the_words_everywhere_and_wakes_nobody(group, api, model, recalled):
    posted = {"persona": "iris", "channel": "qq:garden", "kind": "group", "id": "1", "sender": {"id": "ann"}}
    api.post("/api/v1/messages/", posted | {"text": "tea at four"})
    assert api.post("/api/v1/messages/", posted | {"text": "Iris, coffee at five", "edited": True}).status_code == 200
    group.work()
    assert model.requests == []
    assert [each["text"] for each in recalled("qq:garden", "coffee")] == ["Iris, coffee at five"]
    group.say("well?", **AT_HER)
    assert '(edited): "Iris, coffee at five"' in model.text_of()


def test_while_the_group_mutes_her_she_calls_no_model_and_the_record_says_why(group, api, model, clock):
    group.post("hello")
    api.post("/api/v1/members/", {"persona": "iris", "channel": "qq:garden", "muted_until": "2030-03-04T12:10:00Z"})
    reasons = [group.post("Iris?", **AT_HER).attention.reasons for _ in range(5)]
    clock.jump(minutes=11)
    assert (model.requests, reasons[-1]) == ([], ["she was mentioned", "but the group has muted her"])
    assert group.say("Iris?", **AT_HER) == ["Hello."]


def test_an_old_quote_makes_nobody_a_member_and_brings_back_nothing_forgotten(persona):
    qq = services.connect(persona, "onebot11", is_open=True)

    def quote(sender, id):
        old = Said(chat="group:1", is_private=False, id=id, sender_id=sender, text="old words", time=1.7e9)
        arrivals.store_quoted(qq.pk, old, [Attachment(kind="file", note="plan.pdf")])
        return Message.objects.filter(external_id=id).first()

    assert quote("7", "a").wording == "old words [file: plan.pdf]"
    assert not Membership.objects.exists()
    forget(persona, Target(person="qq:7"))
    admissions.decide(qq, kind="private", subject="8", state="blocked")
    assert [quote("7", "a"), quote("7", "b"), quote("8", "c")] == [None] * 3


@pytest.fixture
def background(monkeypatch):
    monkeypatch.setattr(picture_descriptions, "enqueue", lambda task, given, **_: picture_descriptions.describe(*given))


def test_a_picture_is_described_once_after_a_turn_has_looked_at_it(group, model, background, recalled):
    group.post("", by="bo", attachments=picture("blue"))
    for number in range(6):
        group.post(f"chatter {number}", by="bo")
    model.will(says("Red!"), says("A plain crimson square."))
    assert group.say("look", id="first", attachments=picture(), **AT_HER) == ["Red!"]
    assert len(model.requests) == 2
    elsewhere = Chat(group.persona, "qq:bo", "private", "bo")
    elsewhere.say("and this?", attachments=picture())
    assert len(model.requests) == 3
    assert 'with an image "A plain crimson square."' in str(model.requests[-1]["messages"]).replace("\\", "")
    assert recalled("qq:garden", "crimson")[0]["sources"] == ["first"]
    assert Attachment.objects.filter(description="").count() == 1


def test_a_model_that_cannot_see_is_told_what_another_saw(private, endpoint, model, background):
    Endpoint.objects.update(can_see=False)
    private.say("what is this?", attachments=picture("blue"))
    assert (len(model.requests), "You cannot see" in model.text_of()) == (1, True)
    routing.save_endpoint(eyes := Endpoint(name="eyes", base_url=model.url, model="eyes"), api_key="key")
    Route.objects.create(task="vision", endpoint=eyes)
    model.will(says("A blue square."), refuses(500, "down"))
    assert private.say("and this?", attachments=picture()) == ["Hello."]
    assert [each["model"] for each in model.requests[1:]] == ["eyes", "eyes", "scripted"]
    assert 'with an image "A blue square."' in model.text_of()
    assert model.text_of().count("You cannot see") == 1


def test_rest_takes_cards_mentions_and_ranks_and_refuses_an_empty_attachment(api, group):
    posted = {"persona": "iris", "channel": "qq:garden", "kind": "group", "id": "1", "text": "@Bo hi"}
    posted |= {"sender": {"id": "ann", "rank": "admin"}, "mentions": [{"id": "2", "name": "Bo"}]}
    refused = api.post("/api/v1/messages/", posted | {"attachments": [{"kind": "file"}]})
    assert (refused.status_code, "Give this, or a `note`" in refused.text) == (400, True)
    content = base64.b64encode(picture_of("red")).decode()
    files = [{"kind": "file", "note": "plan.pdf"}, {"kind": "sticker", "note": "shrug", "content": content}]
    api.post("/api/v1/messages/", posted | {"attachments": files})
    message = Message.objects.get()
    assert (message.wording, message.mentions) == ("@Bo hi [file: plan.pdf] [sticker: shrug]", {"2": "Bo"})
    assert Membership.objects.get().rank == "admin"


def test_a_mention_of_someone_whose_name_holds_hers_does_not_wake_her(group):
    assert not group.post("@Iris fan club hello", mentions={"9": "Iris fan club"}).attention.wake
    assert group.post("@Iris fan club hello").attention.wake


def test_forgetting_a_person_reaches_mentions_of_them_and_what_was_done_to_them(group, recalled):
    group.post("hi", by="990011", name="Zebulon")
    for act in ("poke", "mute"):
        group.post("", by="bo", act=act, mentions={"990011": ""})
    group.post("look", by="bo", mentions={"990011": "Zebulon", "cy": "Cy"})
    forget(group.persona, Target(person="qq:990011"))
    exported = b"".join(learned.write(group.persona).values())
    assert (b"Zebulon" in exported, b'"990011"' in exported) == (False, False)
    assert list(Message.objects.values_list("text", "mentions")) == [("look", {"cy": "Cy"})]
    assert "Zebulon" not in str(recalled("qq:garden", "Zebulon"))


def test_she_sees_that_a_message_was_withdrawn_and_nothing_of_it(group, model, recalled):
    qq = services.connect(group.persona, "onebot11", is_open=True)
    group.post("long ago", by="cy", id="old")
    for number in range(30):
        group.post(f"chatter {number}", by="cy")
    group.say("my pin is 8841", by="bo", id="1", **AT_HER)
    group.post("or 8842", by="bo", id="2", transport="connection")
    for id in ("1", "2", "1", "old", "unknown"):
        arrivals.store_change(qq.pk, Recalled("garden", id))
    group.work()
    assert len(model.requests) == 1
    group.say("what was that?", **AT_HER)
    assert (model.text_of().count("withdrawn"), "884" in model.text_of()) == (1, False)
    assert '"Bo", whose message was withdrawn\n' in model.text_of()
    forget(group.persona, Target(person="qq:bo"))
    assert not Message.objects.filter(act="withdraw").exists()


def test_words_that_were_edited_out_do_not_stay_as_an_example_of_style(group, think_back, model):
    group.post("pin 8841", id="1")
    think_back(group, style=[{"sources": [1]}])
    group.post("never mind", id="1", is_an_edit=True)
    group.say("Iris?")
    assert "8841" not in model.text_of()
