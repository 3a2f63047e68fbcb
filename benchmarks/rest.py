"""Single REST posts a second, for another checkout and for this one by turns: python -m benchmarks.rest CHECKOUT"""

import json
import statistics
import time
from http.client import HTTPConnection
from pathlib import Path

import click

from benchmarks.server import HERE, PORT, fresh_server

POSTS, WARM_UP, RUNS = 500, 20, 3


def posts_a_second(checkout: Path) -> float:
    """One client posts unaddressed messages to one group, each after the answer to the last."""
    with fresh_server(checkout) as server:
        headers = {"Authorization": f"Bearer {server.output('token', 'rest').split()[-1]}"}
        headers["Content-Type"] = "application/json"
        with server.serving():
            time.sleep(5)  # her own memories are embedded
            line = HTTPConnection("127.0.0.1", PORT)
            for number in range(-WARM_UP, POSTS):
                if number == 0:
                    started = time.perf_counter()
                message = {"persona": "marit", "channel": "rest:depot", "kind": "group", "id": str(number)}
                message |= {"sender": {"id": str(number % 7)}, "text": f"parcel {number} left the depot"}
                line.request("POST", "/api/v1/messages/", json.dumps(message).encode(), headers)
                answer = line.getresponse()
                assert answer.status == 201, answer.read()
                answer.read()
            return POSTS / (time.perf_counter() - started)


@click.command()
@click.argument("checkout", type=click.Path(exists=True, path_type=Path))
def main(checkout: Path) -> None:
    """CHECKOUT is the version to compare with."""
    theirs, ours = zip(*((posts_a_second(checkout), posts_a_second(HERE)) for _ in range(RUNS)), strict=True)
    for name, figures in (("that checkout", theirs), ("this one", ours)):
        print(f"{name}: {statistics.median(figures):.0f} a second ({min(figures):.0f} to {max(figures):.0f})")


if __name__ == "__main__":
    main()
