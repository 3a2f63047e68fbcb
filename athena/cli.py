"""The `athena` program, which manage.py also is."""

import sys

import click
from django.core.management import execute_from_command_line, get_commands
from django.db import Error as DatabaseError

from athena.commands import access, audit, connections, controls, evaluation, knowledge, personas, server, upkeep
from athena.core.phrases import for_output
from athena.core.text import storable
from athena.launch import installation
from personas.errors import AthenaError

_ONLY_LOOK = ("check", "diffsettings", "findstatic", "inspectdb", "spectacular")


class Program(click.Group):
    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        """Django's own commands (migrate, shell, createsuperuser) work too, on the same servers."""
        if command := super().get_command(context, name):
            return command
        installation.set_up_django()
        if name not in get_commands():
            return None

        @click.command(name, add_help_option=False, context_settings={"ignore_unknown_options": True})
        @click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
        def django_command(arguments: tuple[str, ...]) -> None:
            with installation.opened(prepare=(is_prepared := "migrat" not in name)):
                if is_prepared and name not in _ONLY_LOOK:
                    audit()  # without its arguments, which can hold anything
                execute_from_command_line(["athena", name, *arguments])

        return django_command


program = Program(
    "athena",
    commands=[
        each
        for module in (server, access, personas, knowledge, connections, controls, evaluation, upkeep)
        for each in module.COMMANDS
    ],
    help="AI personas who live in group chats and private chats.",
    context_settings={"help_option_names": ["-h", "--help"]},
)


def main() -> None:
    if any(storable(argument) != argument for argument in sys.argv):
        sys.exit("Error: An argument is not valid UTF-8.")
    try:
        program(prog_name="athena")
    except AthenaError as error:
        sys.exit(f"Error: {for_output(str(error))}")
    except DatabaseError as error:
        sys.exit(f"Error: The database failed: {' '.join(str(error).split())}")
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
