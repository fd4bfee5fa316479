"""`make bench`, or `make bench ONLY="hooks queue"`. Run it on a machine that is otherwise idle."""

import os
import pkgutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from agentix import person

FOLDER = Path(__file__).parent
PREFIX = "bench_"

available = [
    m.name.removeprefix(PREFIX) for m in pkgutil.iter_modules([FOLDER]) if m.name.startswith(PREFIX)
]
if unknown := set(sys.argv[1:]) - set(available):
    sys.exit(f"No benchmark {', '.join(unknown)}. There are: {', '.join(available)}.")
for variable in (*person.HOST_VARIABLES, "CLAUDE_PROJECT_DIR"):
    os.environ.pop(variable, None)
for name in sys.argv[1:] or available:
    module = import_module(f"tests.benchmarks.{PREFIX}{name}")
    if sys.argv[1:] or not getattr(module, "ONLY_BY_NAME", False):
        print(f"\n{name}: {module.__doc__.splitlines()[0]}")
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["HOME"] = scratch
            module.run(Path(scratch).resolve())
