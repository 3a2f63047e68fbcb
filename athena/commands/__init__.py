"""The commands. Each imports its services once the installation is open, because models need Django set up."""

import json

import click


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))
