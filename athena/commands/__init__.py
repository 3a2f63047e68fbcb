"""The commands. Each imports its services once the installation is open, because models need Django set up."""

import json
import os
import pwd
import sys
from contextlib import suppress

import click


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


def audit(slug: str | None = None, /, **facts: object) -> None:
    """Note in the audit log that this command did its work. `facts` are never a chat's text, a person's id or a key."""
    from athena.upkeep import audit_log

    account = str(os.getuid())
    with suppress(KeyError):  # a container may run under an id that has no name
        account = pwd.getpwuid(os.getuid()).pw_name
    action = click.get_current_context().command_path
    audit_log.record(audit_log.Way.COMMAND, actor=account, persona=slug or "", action=action, facts=facts)


def agrees(question: str, is_given: bool) -> bool:
    if not (is_given or sys.stdin.isatty()):
        click.echo("Nothing was done. Add --yes to go ahead.", err=True)
    return is_given or (sys.stdin.isatty() and click.confirm(question, err=True))
