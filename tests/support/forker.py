"""Loads the program once, then forks for each command: arguments in, and [status, stdout, stderr] out, as JSON."""

import gc
import json
import os
import signal
import sys
import tempfile

from athena.cli import main
from athena.launch.installation import set_up_django

set_up_django()
gc.freeze()
for line in sys.stdin:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        if (child := os.fork()) == 0:
            for number, file in enumerate([os.open(os.devnull, os.O_RDONLY), out.fileno(), err.fileno()]):
                os.dup2(file, number)
            signal.alarm(300)
            sys.argv[1:] = json.loads(line)
            sys.exit(main())
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        out.seek(0)
        err.seek(0)
        print(json.dumps([status, out.read(), err.read()]), flush=True)
