from typing import TYPE_CHECKING

import click

from athena.commands import print_json
from athena.core.phrases import for_output
from athena.launch import installation
from personas.errors import NotFound

if TYPE_CHECKING:
    from athena.upkeep.evaluation.scenes import Part


@click.command()
@click.option("--persona", "slug", metavar="SLUG", help="The default is the first persona.")
@click.option("--endpoint", metavar="NAME", help="A stored model endpoint. The default is the model that she uses.")
@click.option("--scenes", "count", type=click.IntRange(min=1), metavar="N", help="Play only so many.")
@click.option(
    "--part",
    type=click.Choice(["all", "tuning", "held-out"]),
    default="all",
    help="The two thirds that prompts may be tuned on, or the third that they may not.",
)
def evaluate(slug: str | None, endpoint: str | None, count: int | None, part: "Part") -> None:
    """Find out whether a model can play her, and what a day will cost."""
    with installation.opened() as servers:
        from athena.launch.supervisor import local_model_on_demand
        from athena.upkeep.evaluation import benchmark, scenes
        from personas.models import Persona
        from personas.services import get_persona

        persona = get_persona(slug) if slug else Persona.objects.order_by("pk").first()
        if persona is None:
            raise NotFound("There is no persona to evaluate.")
        # A local model that this command starts reports to the same terminal by itself.
        waiting = installation.report if servers.home.is_served else lambda _: None
        with local_model_on_demand(servers.home):
            scripts = scenes.chosen(part, count)
            result = benchmark.evaluate(
                persona, scripts, endpoint=endpoint, progress=installation.report, waiting=waiting
            )
    print_json(for_output(result))


COMMANDS = [evaluate]
