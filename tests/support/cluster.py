"""Processes started by `athena run`, each with a home of its own, and the servers that they share."""

import json
import re
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from athena.home import Home
from athena.launch import programs
from tests.support.installation import Installation, eventually

SEAWEEDFS = programs.Bundle("seaweedfs", "SeaweedFS", ("seaweedfs 4.*",))


class Machine(Installation):
    def __init__(self, folder, **environment):
        folder.mkdir(exist_ok=True)
        super().__init__(folder, ATHENA_LOG_FORMAT="json", **environment)

    def launch(self, role, *arguments):
        with self.log.open("w") as log:
            command = [*self.program, "run", role, "--port", "0", *arguments]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self.options)
        return self

    def wait_until_running(self):
        eventually(lambda: "process is running" in self.log.read_text() or self.process.poll() is not None, 300)
        assert self.process.poll() is None, self.log.read_text()
        if found := re.search(r"running at (http://127\.0\.0\.1:\d+)", self.log.read_text()):
            self.url = found[1]
        return self

    def lines(self):
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]

    def finished_turns(self):
        return [line for line in self.lines() if line["message"] == "Turn finished"]


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def s3_server(folder):
    """SeaweedFS on loopback, with the bucket `athena`. Yields the variables that reach it."""
    weed = programs.install(SEAWEEDFS, Home.from_environment().cache, print) / "weed"
    keys = {"accessKey": "tests", "secretKey": "hunter2-of-the-bucket"}
    identity = {"name": "tests", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    flags = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64"]
    flags += [
        "-master.peers=none",
        "-s3",
        f"-s3.config={folder}/s3.json",
        "-s3.port.iceberg=0",
        f"-dir={folder}",
    ]
    flags += [f"-{name}={port}" for name, port in ports.items()]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    client = boto3.client(
        "s3",
        "us-east-1",
        endpoint_url=endpoint,
        aws_access_key_id=keys["accessKey"],
        aws_secret_access_key=keys["secretKey"],
        config=Config(retries={"total_max_attempts": 1}),
    )

    def takes_files():
        assert server.poll() is None, (folder / "log").read_text()
        with suppress(BotoCoreError, ClientError):
            client.create_bucket(Bucket="athena")
        with suppress(BotoCoreError, ClientError):
            return client.put_object(Bucket="athena", Key="ready", Body=b"yes")
        return None

    with (folder / "log").open("w") as log:
        server = subprocess.Popen([weed, "server", *flags], stdout=log, stderr=log, cwd=folder)
    try:
        eventually(takes_files, 120)
        variables = {"ENDPOINT": endpoint, "ACCESS_KEY": keys["accessKey"], "SECRET_KEY": keys["secretKey"]}
        yield {f"ATHENA_S3_{name}": value for name, value in variables.items()}
    finally:
        server.kill()
        server.wait()
