import click

from athena.commands import audit, print_json
from athena.core.text import parse_json
from athena.home import DEFAULT_PORT, Home
from athena.launch import installation, single_role, supervisor


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=DEFAULT_PORT, show_default=True, type=click.IntRange(0, 65535))
def serve(host: str, port: int) -> None:
    """Start everything. Ctrl-C or SIGTERM stops it all."""
    supervisor.serve(host=host, port=port, on_ready=_greet)


@click.command()
@click.argument("role", type=click.Choice(["web", "turns", "background", "gateway", "beat"]))
@click.option("--host", default="127.0.0.1", show_default=True, help="For web.")
@click.option("--port", default=DEFAULT_PORT, show_default=True, type=click.IntRange(0, 65535), help="For web.")
@click.option(
    "--stop-seconds",
    default=25,
    show_default=True,
    type=click.IntRange(0, 86400),
    help="For workers: how long SIGTERM waits for work in progress.",
)
def run(role: str, host: str, port: int, stop_seconds: int) -> None:
    """Start one process alone, on your own PostgreSQL and Redis."""
    single_role.run(role, host=host, port=port, stop_seconds=stop_seconds)


def _greet(home: Home) -> None:
    from athena.console.sign_in import new_link
    from athena.llm import routing
    from athena.llm.models import Task

    click.echo(f"\nAthena is running at {home.address}/")
    click.echo(f"Data:  {home.path}")
    click.echo(f"Model: {routing.describe(Task.REPLY, None)[1]}")
    click.echo(f"Sign in (works once): {home.address}{new_link()}\n")


@click.command()
@click.option("--persona", "slug", metavar="SLUG")
def status(slug: str | None) -> None:
    """Print the state of the server and of each persona."""
    with installation.opened() as servers:
        from athena.upkeep import backup_schedule, cluster, health
        from athena.upkeep.status import persona_status, safety_problem
        from personas.services import chosen_personas

        processes = {role: count for role, count in cluster.running().items() if count}
        running = bool(processes) or servers.home.is_served
        print_json(
            {
                "running": running,
                "processes_run_alone": processes,
                "address": servers.home.address if running else None,
                "healthy": all(health.checks().values()),
                "home": str(servers.home.path),
                "safety_problem": safety_problem() or None,
                "backup_problem": failed.error if (failed := backup_schedule.failure()) else None,
                "personas": [persona_status(each) for each in chosen_personas(slug)],
            }
        )


@click.command()
@click.option("--persona", "slug", metavar="SLUG", help="Her own options, instead of the installation's.")
@click.argument("changes", metavar="[JSON]", required=False)
def config(slug: str | None, changes: str | None) -> None:
    """Print or change options. A value of null resets one."""
    parsed = None if changes is None else parse_json(changes)
    with installation.opened():
        from athena.upkeep import audit_log, configuration
        from personas.services import get_persona

        persona = get_persona(slug) if slug else None
        if changes is not None:
            configuration.configure(persona, parsed)
            audit(slug, **audit_log.without_text(parsed or {}))
        print_json(configuration.current(persona))


COMMANDS = [serve, run, status, config]
