import sys
import time
from typing import TYPE_CHECKING

import click

from athena.commands import audit, print_json
from athena.launch import installation
from personas.errors import Invalid

if TYPE_CHECKING:
    from channels_app.models import Connection

SIGN_IN_SECONDS = 300


@click.command()
@click.argument("adapter")
@click.option("--persona", "slug", metavar="SLUG", required=True)
@click.option("--open/--closed", "is_open", default=None, help="Hear every chat, or only approved ones (the default).")
@click.option("--set", "pairs", metavar="NAME=VALUE", multiple=True, help="A setting. A missing secret is asked for.")
@click.option("--platform", default="", help="What its channels' keys start with. Give one for a second account.")
@click.option("--renew", is_flag=True, help="Make a new token, or sign in afresh.")
def connect(adapter: str, slug: str, is_open: bool | None, pairs: tuple[str, ...], platform: str, renew: bool) -> None:
    """Connect her to a chat platform, or change that connection.

    ADAPTER is onebot11, milky, telegram, satori, discord, onebot12, qqbot, ilink, webhook, or one that a package adds.
    """
    if not all("=" in pair for pair in pairs):
        raise Invalid("Give each as NAME=VALUE.", field="--set")
    settings = dict(pair.split("=", 1) for pair in pairs)
    with installation.opened() as servers:
        from channels_app.connections import services
        from channels_app.platforms.registry import platform_named
        from personas.services import get_persona

        persona, described = get_persona(slug), platform_named(adapter)
        if sys.stdin.isatty() and not persona.connections.filter(adapter=adapter).exists():
            for each in (each for each in described.settings if each.is_required and each.name not in settings):
                settings[each.name] = click.prompt(each.label, hide_input=each.is_secret, err=True)
        changes = {"settings": settings, "is_open": is_open, "is_enabled": True, "renew": renew}
        connection = services.connect(persona, adapter, platform=platform, may_exist=True, **changes)
        audit(slug, platform=connection.platform, open=connection.is_open, renew=renew, set=" ".join(settings) or None)
        address = servers.home.address
        print_json(
            {"id": connection.pk, "adapter": adapter, "platform": connection.platform, "open": connection.is_open}
            | services.generated(connection, address)
            | {"console": f"{address}/admin/p/{slug}/platforms/{connection.pk}/"}
        )
        if sys.stderr.isatty() and not described.is_dialled and servers.home.is_served:
            _follow(connection)


def _follow(connection: "Connection") -> None:
    """Tell a person at a terminal how the sign-in goes, and draw its QR code if it has one."""
    import segno

    from channels_app.connections import services

    deadline, told, drawn = time.monotonic() + SIGN_IN_SECONDS, None, ""
    while time.monotonic() < deadline:
        connection.refresh_from_db()
        if connection.code_to_scan not in ("", drawn):
            segno.make(drawn := connection.code_to_scan, micro=False).terminal(sys.stderr, compact=True)
        if (state := services.state_of(connection)) != told:
            installation.report(": ".join(filter(None, told := state)))
            if state[0] in (services.State.ONLINE, services.State.FAILED):
                return
            if connection.answer_is_wanted:
                services.give_answer(connection, click.prompt("Number", err=True))
        time.sleep(0.5)


@click.command()
@click.argument("chat", metavar="PLATFORM:ID")
@click.option("--persona", "slug", metavar="SLUG", required=True)
@click.option("--person", is_flag=True, help="The id is a person's, and not a group's.")
@click.option("--block", is_flag=True, help="Do not hear them.")
def approve(chat: str, slug: str, person: bool, block: bool) -> None:
    """Let her hear a group or a person. `status` lists those that wait."""
    with installation.opened():
        from channels_app.connections import admissions, services
        from channels_app.keys import parse_key
        from personas.services import get_persona

        key, state = parse_key(chat, field="chat"), admissions.State.BLOCKED if block else admissions.State.APPROVED
        connection = services.get_connection(get_persona(slug), key.platform)
        row = admissions.choose(connection, kind=admissions.PRIVATE if person else None, subject=key.id, state=state)
        audit(slug, platform=key.platform, kind=row.kind, state=state)
    click.echo(f"{key.platform}:{row.subject}: {state}")


COMMANDS = [connect, approve]
