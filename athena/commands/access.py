import click

from athena.commands import audit
from athena.launch import installation


@click.command("login-link")
@click.option("--read-only", is_flag=True, help="As the account `viewer`, which can change nothing.")
def login_link(read_only: bool) -> None:
    """Print a one-time URL that signs an operator in."""
    with installation.opened() as servers:
        from athena.console.sign_in import built_in, new_link

        link = new_link(built_in(read_only=True) if read_only else None)
        audit(read_only=read_only)
        click.echo(f"Sign in (works once): {servers.home.address}{link}")


@click.command()
@click.argument("name")
@click.option("--scope", type=click.Choice(["operator", "adapter", "client"]), default="adapter", show_default=True)
@click.option("--persona", "slug", metavar="SLUG", help="Reach this persona only.")
@click.option("--platform", default="", help="An adapter's platform, if it is not NAME.")
@click.option(
    "--personal", is_flag=True, help="Only one person uses it, so all their conversations on /v1 are one chat."
)
def token(name: str, scope: str, slug: str | None, platform: str, personal: bool) -> None:
    """Print a new API token. It is shown only this once."""
    with installation.opened():
        from channels_app import tokens
        from channels_app.models import Token
        from personas.services import get_persona

        persona = get_persona(slug) if slug else None
        made = Token(name=name, scope=scope, persona=persona, platform=platform, is_personal=personal)
        click.echo(tokens.issue(made))
        audit(slug, name=name, scope=scope)


COMMANDS = [login_link, token]
