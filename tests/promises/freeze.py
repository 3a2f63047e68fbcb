"""`python -m tests.promises.freeze VERSION` records what a release promises. A record is never changed."""

import json
import sys
from pathlib import Path

from ruamel.yaml import YAML

from athena.cli import program
from tests.promises import commands

RELEASED = Path(__file__).with_name("released")
SCHEMA = Path(__file__).resolve().parents[2] / "docs" / "openapi.yaml"


def freeze(version, folder=RELEASED):
    record = {"commands": commands.described(program), "openapi": YAML(typ="safe").load(SCHEMA)}
    with (folder / f"{version}.json").open("x", encoding="utf-8") as file:
        print(json.dumps(record, separators=(",", ":")), file=file)


if __name__ == "__main__":
    try:
        freeze(sys.argv[1])
    except IndexError:
        sys.exit("Give the version.")
    except FileExistsError:
        sys.exit(f"{sys.argv[1]} is already released, and its record stays as it is.")
