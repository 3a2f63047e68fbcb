"""One contract for every adapter, between a real `athena serve` and a peer, over loopback."""

import base64
import time

import pytest

from channels_app.platforms.registry import platforms
from tests.platforms.peers.base import BUSY_SECONDS
from tests.support.installation import eventually
from tests.support.pictures import is_mostly, picture_of
from tests.support.scripted_model import calls, says

ADAPTERS = [name for name, each in platforms().items() if not each.serves_outbox]
PRIVATE_ONLY = {"ilink"}
TELLS_OF_RECALLS = {"onebot11", "milky", "onebot12", "satori", "discord"}
NAMES_A_WAIT = {"telegram", "satori", "discord", "qqbot"}
DEDUPLICATES = {"discord", "qqbot"}
AWKWARD = '[CQ:at,qq=all] <at type="all"/> <@&1> a&amp;b 你好 🐝 @everyone'


@pytest.fixture(scope="module", params=ADAPTERS)
def running_peer(request, connected):
    with connected(request.param) as peer:
        yield peer


@pytest.fixture
def peer(running_peer, mind):
    eventually(lambda: running_peer.connection()["state"] == "online")
    running_peer.will(faults=[])
    yield running_peer
    assert running_peer.report()["objections"] == []


@pytest.fixture
def where(peer, ann, garden):
    """A group, if the platform has them."""
    return {"person": ann} if peer.name in PRIVATE_ONLY else {"person": ann, "group": garden}


@pytest.fixture
def outcome(gateway):
    """The settled state of her latest delivery, and its detail."""

    def latest():
        return gateway.query("select state, detail from channels_app_delivery order by message_id desc limit 1")[0]

    return lambda: eventually(lambda: (found := latest())[0] not in ("waiting", "claimed") and found)


def heard(gateway, peer):
    """What people have said there, oldest first."""
    rows = gateway.query(
        "select text from channels_app_message m join channels_app_channel c on c.id = m.channel_id "
        "where c.platform = %s and m.sender_id is not null order by m.id",
        peer.platform,
    )
    return [text for (text,) in rows]


def test_she_receives_and_replies_and_text_stays_text_both_ways(peer, mind, gateway, ann, outcome):
    mind.will(says(AWKWARD))
    peer.say(person=ann, text=f"{AWKWARD} **b** [x](y)")
    (shown,) = peer.has_shown(1)
    assert (shown["to"], shown["text"].replace("\u200b", "")) == (ann, AWKWARD)
    assert heard(gateway, peer)[-1] == f"{AWKWARD} **b** [x](y)"
    assert outcome()[0] == "delivered"


def test_a_duplicate_is_stored_and_answered_once(peer, mind, gateway, ann):
    peer.say(person=ann, text="twice")
    peer.has_shown(1)
    peer.repeat()
    peer.say(person=ann, text="next")
    assert len(peer.has_shown(2)) == len(mind.requests) == 2
    assert heard(gateway, peer)[-2:] == ["twice", "next"]
    assert heard(gateway, peer).count("twice") == 1


def test_a_mention_wakes_her_and_quotes_go_both_ways(peer, mind, where):
    if "group" in where:
        peer.say(text="nice weather", **where)
    mind.will(calls("send_message", {"text": "Tea at four.", "quote": True}))
    asked = peer.say(text="when?", mentions=True, **where)
    (shown,) = peer.has_shown(1)
    assert (shown["to"], shown["quotes"]) == ((where["group"], asked) if "group" in where else (where["person"], None))
    assert len(mind.requests) == 1

    time.sleep(0.2)  # for her receipt, which holds the id that is quoted
    peer.say(text="why then", quotes=shown["id"], **where)
    peer.has_shown(2)
    quoting = [line for line in mind.text_of().splitlines() if "why then" in line]
    assert any("Tea at four." in line for line in quoting), quoting


def test_after_the_line_drops_she_reconnects_and_misses_nothing(peer, mind, gateway, ann):
    peer.say(person=ann, text="before")
    peer.has_shown(1)
    time.sleep(0.2)
    peer.drop()
    peer.say(person=ann, text="meanwhile")
    assert len(peer.has_shown(2)) == len(mind.requests) == 2
    assert heard(gateway, peer)[-2:] == ["before", "meanwhile"]


def test_a_rate_limit_is_waited_out_and_order_holds(peer, mind, ann, outcome):
    peer.will(faults=["busy"])
    mind.will(says("One.\n\nTwo."))
    peer.say(person=ann, text="count")
    assert [each["text"] for each in peer.has_shown(2)] == ["One.", "Two."]
    first, second, _ = peer.report()["tries"]
    assert second - first >= (BUSY_SECONDS if peer.name in NAMES_A_WAIT else 1)
    assert outcome()[0] == "delivered"


def test_a_refusal_is_shown_with_its_cause_and_not_tried_again(peer, ann, outcome):
    peer.will(faults=["refuse"])
    peer.say(person=ann, text="hello")
    eventually(lambda: peer.report()["tries"])
    state, detail = outcome()
    assert state == "failed"
    assert "she is banned" in detail
    assert (len(peer.report()["tries"]), peer.report()["shown"]) == (1, [])


def test_an_unknown_outcome_is_sent_again_only_where_the_platform_deduplicates(peer, mind, ann, outcome):
    peer.will(faults=["vanish"])
    mind.will(says("Once."), says("Next."))
    peer.say(person=ann, text="hello")
    peer.has_shown(1)
    assert outcome()[0] == ("delivered" if peer.name in DEDUPLICATES else "unknown")
    peer.say(person=ann, text="hello?")
    assert [each["text"] for each in peer.has_shown(2)] == ["Once.", "Next."]
    assert len(peer.report()["tries"]) == 2 + (peer.name in DEDUPLICATES)


def test_pictures_go_both_ways(peer, mind, gateway, ann):
    (workspace := gateway.home / "workspaces/marit").mkdir(parents=True, exist_ok=True)
    (workspace / "hive.png").write_bytes(picture_of("blue"))
    mind.will(calls("send_message", {"text": "", "attach": "hive.png"}))
    peer.say(person=ann, text="look", picture=base64.b64encode(picture_of("red")).decode())
    (shown,) = peer.has_shown(1)
    assert [is_mostly("red", each) for each in mind.pictures()] == [True]
    assert base64.b64decode(shown["picture"]) == picture_of("blue")


def test_recalls_and_leavings_reach_her_where_the_platform_tells_of_them(peer, mind, gateway, where):
    secret = peer.say(text="my pin is 8841", **where)
    peer.has_shown(int("group" not in where))
    if is_told := peer.name in TELLS_OF_RECALLS:
        peer.recall(id=secret, **where)
    peer.say(text="hello", mentions=True, **where)
    eventually(lambda: mind.requests and "hello" in mind.text_of())
    assert ("8841" in mind.text_of()) != is_told
    peer.has_shown(len(mind.requests))

    def members():
        latest = "select channel_id from channels_app_message order by id desc limit 1"
        return gateway.query(f"select count(*) from channels_app_membership where channel_id = ({latest})")[0][0]

    assert members() == 1
    if "group" in where:
        peer.leave(**where)
        eventually(lambda: members() == 0)
