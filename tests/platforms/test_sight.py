"""What a platform does not tell her: who can no longer see a group, and what happened during a break."""

import pytest

from tests.support.installation import eventually

pytestmark = pytest.mark.heavy("it starts two more peers")


@pytest.fixture(scope="module")
def discord(connected):
    with connected("discord") as peer:
        yield peer


def members(gateway, peer, group):
    return gateway.query(
        "select count(*) from channels_app_membership m join channels_app_channel c on c.id = m.channel_id "
        "where c.platform = %s and c.name like %s",
        peer.platform,
        f"%{group}",
    )[0][0]


def is_told_the_secret(peer, mind, person):
    peer.will(faults=[])
    peer.say(person=person, text="What is the code of the marquee?")
    peer.has_shown(1)
    return "8841" in mind.text_of()


@pytest.mark.parametrize(
    ("how", "in_thread", "who_stay"),
    [
        ("role", False, 1),
        ("overwrite", False, 1),
        ("unnoticed", False, 1),
        ("role", True, 1),
        ("thread", True, 1),
        ("no role", False, 0),
        ("no channel", False, 0),
    ],
)
def test_losing_sight_of_a_discord_channel_ends_membership(
    gateway, discord, mind, ann, garden, how, in_thread, who_stay
):
    bob, lobby = ann + 10_000, garden + 10_000
    discord.make_secret(group=garden, people=[ann, bob], as_thread=in_thread)
    discord.say(person=ann, group=lobby, text="morning")
    discord.say(person=ann, group=garden, text="morning")
    discord.say(person=bob, group=garden, text="the code of the marquee is 8841")
    eventually(lambda: members(gateway, discord, f"#{garden}") == 2)
    discord.shut_out(person=ann, group=garden, how=how)
    eventually(lambda: members(gateway, discord, f"#{garden}") == who_stay, 15)
    assert [is_told_the_secret(discord, mind, each) for each in (ann, bob)] == [False, bool(who_stay)]
    assert members(gateway, discord, f"#{lobby}") == 1


def test_all_that_was_said_on_discord_during_a_break_is_read(gateway, discord, mind, ann, garden):
    discord.say(person=ann, group=garden, text="morning")
    eventually(lambda: members(gateway, discord, f"#{garden}"))
    discord.flood(person=ann, group=garden, count=130)
    eventually(lambda: len(gateway.query("select id from channels_app_message where text like 'line %%'")) == 130, 20)


def test_what_was_deleted_on_discord_during_a_break_is_forgotten(gateway, discord, mind, ann, garden):
    def stored():
        return gateway.query("select text from channels_app_message where text like 'hive %%' order by id")

    first, _ = (discord.say(person=ann, group=garden, text=text) for text in ("hive one", "hive two"))
    eventually(lambda: len(stored()) == 2)
    discord.recall(person=ann, group=garden, id=first, unnoticed=True)
    eventually(lambda: stored() == [("hive two",)], 20)


def test_someone_who_left_a_telegram_group_untold_is_not_answered_from_it(gateway, connected, mind, ann, garden):
    with connected("telegram") as peer:
        peer.say(person=ann, group=garden, text="morning")
        peer.say(person=ann + 10_000, group=garden, text="the code of the marquee is 8841")
        eventually(lambda: members(gateway, peer, "Garden") == 2)
        peer.leave(person=ann, group=garden, unnoticed=True)
        assert [is_told_the_secret(peer, mind, each) for each in (ann, ann + 10_000)] == [False, True]
