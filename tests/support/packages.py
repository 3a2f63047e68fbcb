import subprocess
import sys

from tests.support.installation import ROOT


def install_example(name, target):
    """As a package of its own. Returns the folder to put on PYTHONPATH."""
    options = ["--quiet", "--no-build-isolation", "--no-deps", "--no-index", "--target", target]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, ROOT / "docs/examples" / name], check=True)
    return str(target)
