"""Bugs planted in real libraries, fixed with detours, and planted again among other bugs.

AGENTIX_BENCH_LIBRARIES names a folder with the source of the libraries below: the source
distributions of schedule 1.2.2 and inflection 0.5.1, and from GitHub fastify's
fast-content-type-parse at 9749c78 and fastify-error at 9470f99.
Every third run is read through `| tail -12`.
"""

import os
import random
import re
import shutil
import time
from collections import Counter
from pathlib import Path

from agentix.activity import Activity, Type
from agentix.checks import runners
from agentix.hosts import claude
from agentix.hosts.contract import Stamp
from agentix.respond.handling import respond
from tests.benchmarks import planted
from tests.benchmarks.measure import report
from tests.benchmarks.planted import PYTHON, Library
from tests.support import Agent, Repo

ONLY_BY_NAME = True
# With the number of bugs to fix in each. As many others are planted and never fixed.
LIBRARIES = {
    Library("schedule", "schedule/__init__.py", f"{PYTHON} unittest test_schedule"): 40,
    Library("inflection", "inflection/__init__.py", f"{PYTHON} pytest -q -p no:cacheprovider"): 20,
    Library("fast-content-type-parse", "index.js", "node --test test/index.test.js"): 28,
    Library("fastify-error", "index.js", "node --test --test-reporter=spec test/index.test.js"): 12,
}
TAIL = 12
SEED = 2


class Developer(Agent):
    """Works on one source file. Its hooks run in this process, as they do in the responder."""

    def __init__(self, repo, library):
        super().__init__(repo, "", None)
        self.library = library

    def answer(self, event, **fields):
        stamp = Stamp(time.time(), os.urandom(8).hex())
        return respond(self.repo.workspace, claude, self.payload(event, **fields), stamp) or {}

    def outcome(self, text):
        self.repo.write(self.library.source, text)
        return planted.run(self.repo.root, self.library.command, text)

    def failures(self, text):
        code, output = self.outcome(text)
        run = Activity("", "", "", Type.COMMAND, 0, exit_code=code, output=output)
        return runners.read(run._replace(command=self.library.command)).failures

    def check(self, text, *, cut=False):
        """Run the tests on this source. Gives what the hook says."""
        code, output = self.outcome(text)
        call = self.call("Bash", command=self.library.command + f" 2>&1 | tail -{TAIL}" * cut)
        if cut:
            code, output = 0, "".join(output.splitlines(keepends=True)[-TAIL:])
        if code:
            return self.send("PostToolUseFailure", **call, error=f"Exit code {code}\n{output}")
        return self.send("PostToolUse", **call, tool_response={"stdout": output})


def run(scratch):
    if not (folder := os.environ.get("AGENTIX_BENCH_LIBRARIES")):
        print("  skipped: AGENTIX_BENCH_LIBRARIES is not set")
        return
    counts = Counter()
    for library, wanted in LIBRARIES.items():
        repo = Repo.create(scratch / library.folder)
        source, skip = Path(folder, library.folder), shutil.ignore_patterns(".git")
        shutil.copytree(source, repo.root, dirs_exist_ok=True, ignore=skip)
        repo.commit()
        own = replay(Developer(repo.init(), library), wanted, random.Random(SEED))
        print(f"  {library.folder}: {dict(own)}", flush=True)
        counts += own
        repo.close()

    def share(name, part, whole, **target):
        note = f"{counts[part]} of {counts[whole]}"
        report(name, 100 * counts[part] / max(counts[whole], 1), "%", note=note, **target)

    report("bugs planted and fixed", counts["fixed"], "", least=100)
    share("the returning bug's cure comes first", "first", "fixed", least=95)
    share("  where one of the two runs was cut", "first, cut", "cut")
    share("  its failed attempt is shown beside it", "attempt shown", "detours")
    share("  another bug's cure is shown too", "wrong beside", "fixed", most=2)
    share("another bug is offered a cure", "wrong", "others", most=2)
    share("  one that fails the same test, with another error", "wrong, test", "test", most=2)
    share("  one that fails the same test with the same error", "wrong, error", "error")
    share("another bug is told that a fix is not its cure", "pointed", "others")


def replay(developer, wanted, chance):
    repo, library, counts = developer.repo, developer.library, Counter()
    good = (repo.root / library.source).read_text()
    assert developer.outcome(good)[0] == 0, developer.outcome(good)[1]
    slips = planted.bugs(good, chance)
    caught = (bug for bug in slips if developer.failures(planted.with_bugs(good, bug)))
    fixed = [bug for _, bug in zip(range(wanted), caught, strict=False)]
    others = [bug for _, bug in zip(range(wanted), caught, strict=False)]
    for number, bug in enumerate(fixed):
        developer.session = f"fixing-{number}"
        cut = number % 6 in (0, 1)
        developer.check(planted.with_bugs(good, bug), cut=cut)
        if number % 2:  # A wrong guess at another line, then undone.
            detour = chance.choice([slip for slip in slips if slip.line != bug.line])
            developer.check(planted.with_bugs(good, bug, detour), cut=cut)
        developer.check(good, cut=cut)
    repo.drain()
    # From here on nothing is drained, so each question is put to the same knowledge.
    comment = "#" if library.source.endswith(".py") else "//"
    for number, bug in enumerate(fixed):
        developer.session = f"returning-{number}"
        text = planted.shifted(planted.with_bugs(good, bug), comment, chance)
        context = developer.check(text, cut=number % 6 in (1, 2))
        right = [f"-{bug.bad}\n+{bug.good}" in cure for cure in cures_in(context)]
        first, cut = right[:1] == [True], number % 6 < 3
        counts.update(fixed=1, first=first, cut=cut, detours=number % 2)
        counts.update({"first, cut": first and cut, "wrong beside": not all(right)})
        counts["attempt shown"] += number % 2 and "[failed_attempt" in context
    return counts + strangers(developer, good, fixed, others)


def strangers(developer, good, fixed, others):
    seen = [each for bug in fixed for each in developer.failures(planted.with_bugs(good, bug))]
    tests, errors = {each.test for each in seen}, {each.signature for each in seen}
    counts = Counter()
    for number, bug in enumerate(others):
        developer.session = f"other-{number}"
        text = planted.with_bugs(good, bug)
        failures, context = developer.failures(text), developer.check(text, cut=number % 3 == 0)
        wrong = bool(cures_in(context))
        counts.update(others=1, wrong=wrong, pointed="Not the cure" in context)
        if any(each.signature in errors for each in failures):
            counts.update({"error": 1, "wrong, error": wrong})
        elif any(each.test in tests for each in failures):
            counts.update({"test": 1, "wrong, test": wrong})
    return counts


def cures_in(context):
    parts = re.split(r"(?m)^(?=\[\w+ [0-9a-f]{12}, )", context)
    return [part for part in parts if part.startswith("[cure") and "Not the cure" not in part]
