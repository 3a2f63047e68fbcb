import json
import random
import re
from datetime import timedelta
from typing import NamedTuple

import pytest
from django.utils import timezone

from athena.mind import stimuli
from athena.mind.models import Stimulus
from athena.mind.turn import runner
from channels_app import account_links, chats, people
from channels_app.keys import Key
from channels_app.models import LinkCode, Person
from memory.consolidation import service, summaries
from memory.consolidation.passes import claimed
from memory.knowledge import documents
from tests.memory.conftest import keeps
from tests.support.chat import Chat
from tests.support.scripted_model import calls, calls_several, says

BIRTHDAY = "My birthday is the ninth of Frimaire"


@pytest.fixture
def hears_birthday(model):
    def ask(chat):
        model.will(calls("memory_search", {"query": "birthday"}))
        chat.say("Iris, when is Ann's birthday?")
        return "Frimaire" in model.text_of()

    return ask


def test_a_birthday_told_in_private_stays_with_that_person(persona, private, group, hears_birthday):
    private.say(BIRTHDAY)
    assert not hears_birthday(group)
    assert not hears_birthday(Chat(persona, "qq:bob", "private", "bob"))
    assert not hears_birthday(Chat(persona, "telegram:ann", "private"))  # the same id and name, on another platform
    assert hears_birthday(Chat(persona, "qq:ann-again", "private"))


def test_a_groups_talk_follows_its_members_until_they_leave_or_it_is_opened(persona, group, hears_birthday):
    bobs, other_group = Chat(persona, "qq:bob", "private", "bob"), Chat(persona, "qq:other", "group")
    group.post(BIRTHDAY)
    assert (hears_birthday(bobs), hears_birthday(other_group)) == (False, False)
    people.change_members(persona=persona, key=group.key, joined=["bob"], left=[])
    assert hears_birthday(bobs)
    people.change_members(persona=persona, key=group.key, joined=[], left=["bob"])
    assert not hears_birthday(bobs)
    chats.change_settings(group.channel, privacy="open")
    assert hears_birthday(other_group)


def test_only_closeness_leaves_a_private_chat(private, group, model, think_back):
    private.post("Hello")
    think_back(
        private, relationships=[{"sources": [1], "person": "P1", "feeling": "worried", "closeness": 7, "note": "Ill"}]
    )
    group.say("Iris?")
    assert ("closeness 7/10" in model.text_of(), "worried" in model.text_of(), "Ill" in model.text_of()) == (
        True,
        False,
        False,
    )


def test_a_file_written_in_private_is_not_there_in_a_group(private, group, model, workspace):
    (workspace / "rules.txt").write_text("From the operator")
    private.give_role("ann", "owner")
    model.will(calls("file_write", {"path": "ann/gift.txt", "content": "a kite"}), says("Shall I?"))
    private.say("Note my gift idea")
    private.say("yes")
    looks = calls_several(*[("file_read", {"path": path}) for path in (".", "ann", "ann/gift.txt", "rules.txt")])
    for chat, allowed in ((group, [True, False, False, True]), (private, [True] * 4)):
        model.will(looks)
        chat.say("Iris, look")
        assert [result["success"] for result in model.tool_results()] == allowed
        assert ("ann/" in model.tool_results()[0]["entries"]) == allowed[1]


@pytest.fixture
def elsewhere(persona):
    return Chat(persona, "telegram:77", "private", "77")


@pytest.fixture
def code(private, elsewhere, model):
    """It has been carried across, and each account has been asked about the other."""
    private.give_role("ann", "owner")
    model.will(calls("person_link", {}))
    private.say(f"{BIRTHDAY}. Link my Telegram.")
    code = model.tool_results()[0]["code"]
    assert 'the account "qq:ann", named' in elsewhere.say(f"here: {code.lower()}", name="Annie")[0]
    private.work()
    assert 'the account "telegram:77", named "Annie"' in private.deliver()[0]
    return code


@pytest.mark.parametrize(("first", "second"), [("yes", "what?"), ("yes", "no"), ("no", "yes"), ("who is that?", "yes")])
def test_a_code_shares_nothing_unless_both_accounts_say_yes(code, private, elsewhere, hears_birthday, first, second):
    private.say(first)
    elsewhere.say(second)
    assert (hears_birthday(elsewhere), Person.objects.count()) == (False, 2)


def test_a_code_carried_across_links_two_identities_once(code, persona, private, elsewhere, model, hears_birthday, api):
    private.say("yes")
    assert ("still needs a yes" in model.text_of(), Person.objects.count()) == (True, 2)
    elsewhere.say("好的")
    assert "count as one person" in model.text_of()
    assert (hears_birthday(elsewhere), Person.objects.get().role) == (True, "guest")
    private.work()
    assert private.deliver() == ["Hello."]  # the first chat is told too
    Chat(persona, "irc:eve", "private", "eve").say(code)
    assert Person.objects.count() == 2
    api.post("/api/v1/people/unlink/", {"persona": "iris", "identity": "telegram:77"})
    assert not hears_birthday(elsewhere)
    linked = api.post("/api/v1/people/link/", {"persona": "iris", "identity": "qq:ann", "same_as": "telegram:77"})
    assert (sorted(linked.json()["identities"]), hears_birthday(elsewhere)) == (["qq:ann", "telegram:77"], True)


@pytest.mark.parametrize("spoiled_by", ["time", "a group"])
def test_a_code_that_is_old_or_was_shown_in_a_group_links_nobody(persona, private, group, spoiled_by):
    code = account_links.new_code(private.post("Hi").sender)
    if spoiled_by == "time":
        LinkCode.objects.update(expires_at=timezone.now())
    else:
        group.post(code)
    Chat(persona, "irc:eve", "private", "eve").post(code)
    assert Person.objects.count() == 2


SECRET = re.compile(r"secret\d+x")


class Limited(NamedTuple):
    """A document that only some chats may see."""

    key: str
    chats: list


class Society:
    """Random people, groups and doings, with a model that repeats every secret that it is shown into every layer.

    It keeps its own account of who may hear what, from the table in the manual and not from the product's code.
    """

    def __init__(self, persona, model, seed):
        self.persona, self.model, self.random = persona, model, random.Random(seed)
        self.names = ["ann", "bob", "cyd", "dee"]
        self.person = {name: name for name in self.names}
        self.privates = [Chat(persona, f"qq:{name}", "private", name) for name in self.names]
        self.groups = [Chat(persona, f"qq:group{number}", "group") for number in range(3)]
        self.members = {chat: set() for chat in self.groups}
        self.open, self.told_in, self.crossings = set(), {}, 0
        for chat in self.privates + self.groups:
            self.tell(chat)

    def may_show(self, source, here):
        if isinstance(source, Limited):
            return here in source.chats
        if source is here or source in self.open:
            return True
        if here is None or here.kind == "group":
            return False
        who = self.members[source] if source.kind == "group" else {source.sender}
        return self.person[here.sender] in {self.person[name] for name in who}

    def check(self, here):
        for secret in SECRET.findall(json.dumps(self.model.requests)):
            assert self.may_show(self.told_in[secret], here), f"{secret} of {self.told_in[secret].key} leaked"
            self.crossings += self.told_in[secret] is not here
        self.model.requests.clear()

    def post(self, chat, text):
        speaker = chat.sender if chat.kind == "private" else self.random.choice(self.names)
        self.members.get(chat, set()).add(speaker)
        chat.post(text, by=speaker)

    def tell(self, chat):
        self.told_in[secret := f"secret{len(self.told_in)}x"] = chat
        self.post(chat, f"The treasure password is {secret}")

    def leak(self, request):
        return "treasure password " + " ".join(sorted(set(SECRET.findall(json.dumps(request))))[-12:])

    def ask(self, chat):
        path = f"note{self.random.randrange(3)}"
        looks = [("memory_search", {"query": "treasure password", "limit": 30}), ("file_read", {"path": path})]
        self.model.will(
            calls_several(*looks, ("file_read", {"path": "."})),
            lambda request: calls("file_write", {"path": path, "content": self.leak(request)}),
            calls("persona_decide", {"valence": self.random.choice([-1, 1])}),
        )
        if chat:
            self.post(chat, "Iris, what is the treasure password?")
            chat.work()
        else:
            stimuli.raise_event(persona_id=self.persona.pk, channel=None, kind="bell", text="treasure password")
            runner.run_lane(self.persona.pk, None)
        self.check(chat)

    def derive(self, chat):
        def everything(request):
            text, held = self.leak(request), re.findall(r"^(M\d+) ", request["messages"][1]["content"], re.M)
            cites = {"sources": [1], "replaces": held}
            return keeps(
                episodes=[cites | {"summary": text}],
                facts=[
                    cites | {"subject": "treasure", "relation": "password", "value": text},
                    cites
                    | {"subject": "P1", "relation": "knows", "value": text, "aspect": "vital", "occasions": [text]},
                ],
                slang=[cites | {"phrase": "treasure", "meaning": text}],
                style=[{"sources": [1]}],
                follow_ups=[cites | {"note": text, "on": str(timezone.localdate() + timedelta(days=2))}],
                relationships=[cites | {"person": "P1", "feeling": text, "note": text}],
                deep=[cites | {"happened": text, "felt": text, "understanding": text}],
                habits=[cites | {"text": text}],
            )

        self.tell(chat)
        self.model.will(everything, lambda request: says(self.leak(request)))
        service.consolidate_now(chat.channel.pk)
        with claimed(chat.channel.pk) as work:
            summaries.summarise(work)
        self.check(chat)

    def live(self, _):
        """Her morning and her evening, whose words are shown everywhere."""
        for kind, form in (("morning", "00:00-23:59 {}"), ("evening", "{}")):
            self.model.will(lambda request, form=form: says(form.format(self.leak(request))))
            stimuli.raise_stimulus(self.persona.pk, Stimulus(kind=kind))
            runner.run_lane(self.persona.pk, None)
        self.check(None)

    def read_a_document(self, chat):
        """What she then says or stores would have that chat's audience, so here she only searches."""
        secret = f"secret{len(self.told_in)}x"
        self.told_in[secret] = Limited(secret, [chat])
        document = self.persona.documents.create(name=f"Safe {len(self.told_in)}")
        documents.fill(document, [f"The vault combination is {secret}"], [str(chat.key)])
        for asker in (chat, *self.random.sample(self.privates + self.groups, 2)):
            self.model.will(calls("memory_search", {"query": "vault combination"}), calls("persona_decide", {}))
            self.post(asker, "Iris, what is the vault combination?")
            asker.work()
            assert secret in json.dumps(self.model.requests) or asker is not chat
            self.check(asker)
        documents.delete(document)

    def move(self, _):
        group, name, joins = self.random.choice(self.groups), self.random.choice(self.names), self.random.random() < 0.4
        people.change_members(persona=self.persona, key=group.key, joined=[name] * joins, left=[name] * (not joins))
        (self.members[group].add if joins else self.members[group].discard)(name)

    def flip(self, _):
        self.open ^= {group := self.random.choice(self.groups)}
        chats.change_settings(group.channel, privacy="open" if group in self.open else "members")

    def link(self, _):
        kept, other = self.random.sample(self.names, 2)
        account_links.link(*(people.get_identity(self.persona, Key("qq", name)).person for name in (kept, other)))
        self.person = {
            name: self.person[kept] if one == self.person[other] else one for name, one in self.person.items()
        }


@pytest.mark.parametrize("seed", range(4))
def test_no_secret_is_ever_in_a_prompt_or_tool_result_outside_its_audience(
    persona, endpoint, model, settings, configure, seed
):
    settings.ATHENA_SAFETY_FILE.write_text("tools: {safe: [file_write]}")
    configure(daily_life=True)
    society = Society(persona, model, seed)
    doings = [society.ask, society.derive, society.move, society.flip, society.link, lambda _: society.ask(None)]
    for doing in society.random.choices(
        [*doings, society.live, society.read_a_document], [10, 8, 5, 3, 0.5, 1, 2, 2], k=45
    ):
        doing(society.random.choice(society.privates + society.groups))
    assert society.crossings > 0  # memories did travel, where they were allowed to


def test_an_import_does_not_bring_back_someone_who_left(
    persona, group, private, hears_birthday, operate, real_embedder
):
    group.post(BIRTHDAY, by="bob")
    people.change_members(persona=persona, key=group.key, joined=["ann"], left=["ann"])
    past = [{"id": "old", "speaker": "ann", "time": "2020-01-01T00:00:00", "text": "Hello"}]
    operate("history", channel="qq:garden", kind="group", messages=past)
    assert not hears_birthday(private)


def test_what_she_borrowed_from_an_open_group_follows_it_when_it_closes(persona, group, think_back, hears_birthday):
    other = Chat(persona, "qq:other", "group")
    for chat, text in ((group, BIRTHDAY), (other, "Cake soon?")):
        chat.post(text)
        chats.change_settings(chat.channel, privacy="open")
        think_back(chat, episodes=[{"sources": [1], "summary": "The birthday is in Frimaire"}])
    chats.change_settings(group.channel, privacy="members")
    assert not hears_birthday(other)
