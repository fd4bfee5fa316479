"""The browser gate on planted regressions, harmless refactors and 20 runs of unchanged pages.

AGENTIX_BENCH_REACT names a `node_modules` that has react, react-dom and esbuild.
"""

import os
import subprocess

from agentix.capture import snapshot
from agentix.gates.frontend import baselines, visiting
from agentix.gates.gate import Case
from tests.benchmarks.measure import report
from tests.frontend.apps import APPS, REFACTORS, REGRESSIONS, build
from tests.frontend.test_browser import declare
from tests.support import Repo

ONLY_BY_NAME = True
ENTRY = b"""import { createRoot } from "react-dom/client"; import { Signup } from "./Signup.jsx";
createRoot(document.getElementById("root")).render(<Signup />);"""


def run(scratch):
    modules = os.environ.get("AGENTIX_BENCH_REACT")
    if modules:
        measure(scratch, "react", modules)
    else:
        print("  React is skipped: AGENTIX_BENCH_REACT is not set.")
    measure(scratch, "plain", None)


def measure(scratch, app, modules):
    files, path = APPS[app]
    repo = declare(build(Repo.create(scratch / app), files | {".gitignore": "dist/\n"}))

    def judged(old="", new=""):
        repo.write(path, files[path].replace(old, new))
        if modules:
            bundle = [f"{modules}/.bin/esbuild", "--bundle", "--loader=jsx", "--jsx=automatic"]
            env = {**os.environ, "NODE_PATH": modules}
            repo.write(
                "dist/app.js", subprocess.check_output(bundle, input=ENTRY, cwd=repo.root, env=env)
            )
        visiting.run(repo.workspace, snapshot.take(repo.project))
        return baselines.judge(Case(repo.workspace))

    judged()
    baselines.accept(repo.workspace, ("join", "thanks"), by_person=True)
    caught = sum(
        f"`{name}`" in str(judged(old, new).findings) for old, new, name in REGRESSIONS.values()
    )
    report(f"{app}: regressions caught and named", caught, "", least=len(REGRESSIONS))
    alarms = sum(judged(*each).verdict != "PASS" for each in REFACTORS.values())
    report(f"{app}: alarms on harmless refactors", alarms, "", most=0)
    alarms = sum(judged().verdict != "PASS" for _ in range(20))
    report(f"{app}: alarms in 20 unchanged runs", alarms, "", most=0)
    repo.close()
