"""Real projects for benchmarks, named by environment variables."""

import os
import subprocess

from tests.support import Repo


def named(variable):
    if not (value := os.environ.get(variable)):
        print(f"  {variable} is not set, so that part is skipped.")
    return value


def cloned(source, folder):
    subprocess.run(["git", "clone", "-q", source, folder], check=True)
    return Repo(folder).init()
