"""A restore undoes nothing that narrowed access. Most of these go back by a rollback, which is much quicker."""

from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from athena.llm import budgets
from athena.llm.models import ModelCall
from athena.mind import switches
from athena.mind.life import controls, stop_requests, timers
from athena.mind.models import Stimulus
from athena.tools.models import Service
from athena.upkeep import configuration, periodic, persona_deletion, persona_files
from athena.upkeep.backups import access, backup_folder, later, ledger
from channels_app import account_links, chats, people, tokens
from channels_app.connections import admissions, services
from channels_app.keys import Key
from channels_app.models import Admission, Connection, Identity, Membership, Message, Token
from memory import store
from memory.forgetting.service import forget
from memory.forgetting.targets import Target
from memory.models import Timer
from personas.config import options_for
from personas.models import Persona
from personas.presence import presence_of
from tests.conftest import FILES
from tests.support.scripted_model import says


@contextmanager
def undone_by_a_restore():
    taken_at = timezone.now()
    with transaction.atomic():
        yield (lines := [])
        present = later.Later.model_validate_json(later.gather(since=taken_at).model_dump_json())
        transaction.set_rollback(True)
    later.carry_over(present, named=[], found=[], taken_at=taken_at, report=lines.append)


def who(name):
    return Identity.objects.get(external_id=name)


def timer(chat, text, **fields):
    fields = {"due_at": timezone.now(), "time_zone": "UTC"} | fields
    store.keep(Timer(persona=chat.persona, channel=chat.channel, text=text, **fields))


def due():
    return set(Timer.objects.filter(due_at__lte=timezone.now()).values_list("text", flat=True))


def new_home():
    """The same rows, as far as a restore can tell, but of another installation and with nothing to carry over."""
    Persona.objects.all().delete()
    for model in (Token, User, ModelCall, access.RevokedToken, ledger.RestoreLedger):
        model.objects.all().delete()
    MigrationRecorder(connection).migration_qs.update(applied=timezone.now())


def test_a_block_a_closed_group_an_unlinking_a_demotion_and_a_reminder_outlast_a_restore(
    keeper, persona, private, group, model, settings
):
    bridge = services.connect(persona, "onebot11", is_open=True)
    for name in ("ann", "bob", "cy"):
        group.post("Hello.", by=name)
    chats.change_settings(group.channel, privacy="open")
    account_links.link(who("bob").person, who("cy").person)
    group.give_role("ann", "owner")
    timer(group, "Tea")
    file = keeper.back_up()

    admissions.decide(bridge, kind="private", subject="43", state="blocked")
    chats.change_settings(group.channel, privacy="members")
    account_links.unlink(who("cy"))
    group.give_role("ann", "guest")
    timers.fire_due_timers()
    group.give_role("bob", "trusted")
    renewed = services.all_settings(services.change(bridge, renew=True))
    model.will(says("Good morning."))
    private.say("Good morning.")
    spent = budgets.spent_today(persona.pk)
    settings.ATHENA_SAFETY_FILE.write_text(stricter := "tools:\n  forbidden: [web_fetch]\n")
    report = keeper.restore(file)

    assert not Message.objects.filter(text="Good morning.").exists()
    assert list(Admission.objects.values_list("subject", "state")) == [("43", "blocked")]
    assert (group.channel.privacy, who("ann").person.role, who("bob").person.role) == ("members", "guest", "guest")
    assert who("bob").person != who("cy").person
    controls.resume(persona.pk)
    timers.fire_due_timers()
    assert not Stimulus.objects.exists()
    assert (services.all_settings(Connection.objects.get()), Connection.objects.get().is_enabled) == (renewed, True)
    assert budgets.spent_today(persona.pk) == spent != dict.fromkeys(spent, 0)
    assert settings.ATHENA_SAFETY_FILE.read_text() == stricter
    assert "file_read" in (keeper.home.path / "safety.restored.yaml").read_text()
    assert "Roles that stay lowered: 1." in report

    # Bob was made a guest by the restore and not by an operator, so the way back returns his role.
    keeper.restore(backup_folder.listed()[0].path)
    assert (who("ann").person.role, who("bob").person.role) == ("guest", "trusted")
    assert budgets.spent_today(persona.pk) == spent


def test_what_was_not_narrowed_is_as_in_the_backup(persona, group, configure):
    bridge = services.connect(persona, "onebot11", is_open=True)
    admissions.decide(bridge, kind="group", subject="7", state="approved")
    for name in ("ann", "bob"):
        group.post("Hello.", by=name)
    account_links.link(who("ann").person, who("bob").person, role="owner")
    chats.change_settings(group.channel, privacy="open")
    configure(shell_enabled=True, daily_token_budget=500)
    timer(group, "Tea")
    before = later.gather(since=timezone.now()).facts
    with undone_by_a_restore() as report:
        configure(daily_token_budget=0, web_fetch_hosts="printer:80")
        group.give_role("cy", "owner")
    assert (later.gather(since=timezone.now()).facts, report) == (before, [])


def test_connections_and_approvals_stay_narrowed(persona):
    closed, off, removed = (services.connect(persona, "onebot11", platform=name, is_open=True) for name in "abc")
    for subject in "12":
        admissions.decide(closed, kind="group", subject=subject, state="approved")
    with undone_by_a_restore():
        services.change(closed, is_open=False, withheld=["private"])
        closed.admissions.filter(subject="1").delete()
        services.change(off, is_enabled=False)
        removed.delete()
    assert list(Connection.objects.values_list("is_enabled", "is_open", "withheld")) == [
        (True, False, ["private"]),
        (False, True, []),
        (False, False, []),
    ]
    assert Admission.objects.get().subject == "2"


def test_a_switch_is_on_only_where_it_was_on_both_times(persona, group, private):
    group.post("Hello.")
    private.post("Hello.")
    switches.flip("mcp:bank", persona=None, channel=None, is_on=False)
    switches.flip("mcp:bank", persona=persona, channel=None, is_on=True)
    Service.objects.create(kind="image", is_enabled=True)
    with undone_by_a_restore():
        switches.flip("mcp:bank", persona=persona, channel=None, is_on=None)
        switches.flip("skill:tea", persona=None, channel=None, is_on=False)
        switches.flip("skill:tea", persona=persona, channel=private.channel, is_on=True)
        Service.objects.update(is_enabled=False)
        controls.disable(persona.pk)
    assert switches.switched_off(persona.pk, group.channel.pk) == {"mcp:bank", "skill:tea"}
    assert switches.switched_off(persona.pk, private.channel.pk) == {"mcp:bank"}
    assert (Service.objects.get().is_enabled, presence_of(persona.pk).is_disabled) == (False, True)


def test_options_that_were_tightened_stay_so(persona, configure):
    configure(shell_enabled=True, group_privacy="open", web_fetch_hosts="nas:80 printer:80", max_bubbles=2)
    later_ones = {"shell_enabled": False, "group_privacy": "members", "web_fetch_hosts": "nas:80"}
    with undone_by_a_restore():
        configure(**later_ones, max_bubbles=1)
        configuration.configure(None, shared := {"daily_token_budget": 900, "backups_kept": 0})
    expected = later_ones | shared | {"max_bubbles": 2}
    assert options_for(persona.pk).model_dump(include=set(expected)) == expected


def test_timers_do_not_go_back(private):
    private.post("Remind me.")
    timer(private, "Daily", repeat="0 9 * * *")
    timer(private, "Dropped", due_at=timezone.now() + timedelta(days=1))
    timer(private, "Waiting", due_at=timezone.now() + timedelta(days=1))
    with undone_by_a_restore():
        timers.fire_due_timers()
        Timer.objects.filter(text="Dropped").update(due_at=None)
    assert {each.text for each in Timer.objects.filter(due_at__gt=timezone.now())} == {"Daily", "Waiting"}
    assert due() == set()


def test_someone_who_said_stop_is_still_left_alone(private):
    private.post("Hello.")
    with undone_by_a_restore():
        private.post("Please stop messaging me.")
    assert stop_requests.is_unwanted_in(private.channel)


def test_a_membership_that_ended_with_no_tombstone_stays_ended(group):
    for name in ("ann", "bob"):
        group.post("Hello.", by=name)
    with undone_by_a_restore():
        who("bob").memberships.all().delete()
    assert Membership.objects.get().identity == who("ann")


def test_a_deleted_persona_comes_back_switched_off_and_without_what_she_forgot(persona, group):
    group.post("My pin is 8841.", id="pin")
    group.post("The roses are out.", by="bob")
    group.give_role("ann", "owner")
    group.give_role("bob", "owner")
    with undone_by_a_restore():
        forget(persona, Target(channel="qq:garden", messages=["pin"]))
        group.give_role("ann", "guest")
        persona_deletion.delete(Persona.objects.get())
    assert Message.objects.get().text == "The roses are out."
    assert (who("ann").person.role, who("bob").person.role) == ("guest", "owner")
    assert presence_of(persona.pk).is_disabled


def test_a_namesake_of_a_deleted_persona_keeps_her_own_memories(persona, group):
    group.post("My pin is 8841.")
    forget(persona, Target(person="qq:ann"))
    persona_deletion.delete(persona)
    group.persona = persona_files.create(slug="iris", files=FILES, author="tests")
    group.post("Hello, stranger.")
    with undone_by_a_restore():
        pass
    assert Message.objects.get().text == "Hello, stranger."


def test_a_role_that_is_lowered_again_after_a_restore_is_a_decision(group):
    group.post("Hello.")
    with undone_by_a_restore():
        group.give_role("ann", "owner")
    group.give_role("ann", "owner")
    with undone_by_a_restore():
        group.give_role("ann", "guest")
    assert who("ann").person.role == "guest"


def test_a_call_that_was_running_gets_its_real_cost(persona):
    call = ModelCall.objects.create(persona=persona, prompt_tokens=10, completion_tokens=4000)
    with undone_by_a_restore():
        ModelCall.objects.update(state="done", completion_tokens=7)
    assert list(ModelCall.objects.values_list("pk", "completion_tokens")) == [(call.pk, 7)]


@pytest.mark.heavy("it restores three times")
def test_a_new_home_takes_the_later_forgettings_along(keeper, persona, group):
    group.post("My pin is 8841.", id="pin")
    group.give_role("ann", "owner")
    bridge, secret = services.connect(persona, "onebot11"), tokens.issue(Token(name="qq"))
    operator = User.objects.create_superuser("dee", password="the leaked one")
    timer(group, "Tea", due_at=timezone.now() + timedelta(seconds=1))
    older = keeper.back_up("older.zip")
    people.set_role(persona=persona, key=Key("qq", "bob"), role="owner")
    file = keeper.back_up()

    later.write(later.own_file())
    forget(persona, Target(channel="qq:garden", messages=["pin"]))
    group.give_role("ann", "guest")
    services.change(bridge, renew=True)
    access.revoke(Token.objects.get())
    operator.set_password("a better one")
    operator.save()
    periodic.make_round()
    assert "8841" not in later.own_file().read_text()
    (brought := keeper.folder / "elsewhere").mkdir()
    forgettings = later.own_file().rename(brought / later.own_file().name)

    new_home()
    report = keeper.restore(older)
    assert "restore again with --forgettings" in report
    assert "may have fired in the old home: 1." in report
    keeper.restore(file)  # this home never knew of Bob, which is no decision about him
    assert (Message.objects.count(), who("bob").person.role) == (1, "owner")

    new_home()
    assert "Took along" in keeper.restore(file.rename(forgettings.with_name("saved.zip")))
    assert (Message.objects.count(), who("ann").person.role, who("bob").person.role) == (0, "guest", "owner")
    assert (tokens.access_for(secret), Connection.objects.get().is_enabled) == (None, False)
    assert not User.objects.get(username="dee").check_password("the leaked one")
