import click

from athena.commands import audit
from athena.launch import installation

_HELP = {
    "wake": "Wake her, if she is asleep.",
    "mute": "Stop proactive contact and cancel any that is queued. She still answers.",
    "resume": "Allow proactive contact again, and start timers that a restore paused.",
    "disable": "Switch her off. Messages are still stored.",
    "enable": "Switch her on again.",
}


def _command(name: str) -> click.Command:
    @click.command(name, help=_HELP[name])
    @click.option("--persona", "slug", metavar="SLUG", help="The default is every persona.")
    def control(slug: str | None) -> None:
        with installation.opened():
            from athena.mind.life.controls import CONTROLS
            from personas.presence import presence_of
            from personas.services import chosen_personas

            for persona in chosen_personas(slug):
                CONTROLS[name](persona.pk)
                audit(persona.slug)
                click.echo(f"{persona.slug}: {presence_of(persona.pk)}")

    return control


COMMANDS = [_command(name) for name in _HELP]
