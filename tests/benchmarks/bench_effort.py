"""The effort router on 40 real commits; the cycle and the board at ten times the usual size.

Each commit is rated on its parent's files. The task is the commit's subject, and the paths are
its files. The kinds are model-labelled.
AGENTIX_BENCH_MIRRORS names a folder that holds each repository as `OWNER+NAME/repo`.
"""

import os
from collections import Counter

from agentix.work.board import planning
from agentix.work.board.model import Draft
from agentix.work.effort import router
from tests.benchmarks.measure import report
from tests.benchmarks.projects import cloned, named
from tests.benchmarks.tenfold import cli, compare, hook, mcp, project
from tests.support import Repo

ONLY_BY_NAME = True
COMMITS = {
    "django-oscar+django-oscar": {
        "payments": "5bc406d48 81ec4da73 2f9b52f58 ae5edd439",
        "migration": "de217920d ff901927e e70a56f7f 207198748 091e8179d",
        "auth": "0eac17296 992e1c615",
        "docs": "cdbfc4412 38347c333 71eab9a2a 070815ff4",
        "other": "41a6736de 2f2f9c3f4",
    },
    "pallets+flask": {
        "auth": "fb541598 a411a243",
        "docs": "68936208 b228ca3d cbb6c366 f17d9869",
        "other": "d98eb69a d44f1c65",
    },
    "honojs+hono": {"auth": "eea9735f", "other": "5ad469a8 c91ec9b6 8f070282 28a9c128"},
    "parse-community+parse-server": {
        "auth": "13ee52f0d 9d0bd2bad 6d4663b47 a7b5b3841",
        "docs": "b86906f30 a37f30409 f384767d6",
        "other": "5f66c6a07 11d3e484d 1e21b6937",
    },
}
RISKY = ("auth", "payments", "migration")


def rated(repo, commit):
    task = repo.git("log", "-1", "--format=%s", commit).strip()
    paths = repo.git("diff-tree", "-r", "--name-only", "--no-commit-id", commit).splitlines()
    repo.git("-c", "core.hooksPath=/dev/null", "checkout", "-q", f"{commit}^")
    return task, router.rate(repo.workspace, task, paths)


def run(scratch):
    compare(scratch, cycle_among_tests, 2000, "tests")
    compare(scratch, large_board, 1000, "tasks")
    if mirrors := named("AGENTIX_BENCH_MIRRORS"):
        history(scratch, mirrors)


def cycle_among_tests(folder, size):
    repo = project(folder, size)
    agent = repo.agent()
    assert repo.ask("verify")["verdict"] == "PASS"
    yield "effort", cli(repo, "effort Tidy --path app/part_1.py", "protected contracts")
    yield "aa: prompt", hook(agent, "UserPromptSubmit", "MEDIUM", prompt="aa: Tidy app/part_1.py")
    agent.edit("app/part_1.py", "* 0", "* 0 * 0")
    agent.shell("bin/pytest")
    yield "its stop hook", hook(agent, "Stop", "Review the diff")
    repo.ask("cycle", "review", "correctness", "Fine")
    yield "cycle close over MCP", mcp(repo, "cycle", "Receipt", action="close")


def large_board(folder, size):
    """Half of the tasks are one chain, and the rest are ready."""
    repo = Repo.create(folder).with_shop().init()
    with repo.store.transaction():
        for n in range(size):
            after = [f"T{n - 1}"] if 0 < n < size // 2 else []
            planning.add(repo.workspace, Draft(f"T{n}", "Work", paths=[f"f{n}"], after=after))
    yield "task list", cli(repo, "task list", "T0")
    yield "task next", cli(repo, "task next --owner ann", "leased f0")
    yield "task next over MCP", mcp(repo, "task", "token", action="next", owner="bob")
    yield "a refused cycle", cli(repo, f"task depend T1 --after T{size // 2 - 1}", "a cycle")
    writing = repo.agent().call("Write", file_path="f0", content="")
    yield "a leased edit's hook", hook(repo.agent(), "PreToolUse", "leased by ann", **writing)


def history(scratch, mirrors):
    tiers = Counter()
    for name, kinds in COMMITS.items():
        repo = cloned(os.path.join(mirrors, name, "repo"), scratch / name)
        for kind, commits in kinds.items():
            for commit in commits.split():
                task, effort = rated(repo, commit)
                tiers[kind, effort.tier] += 1
                print(
                    f"    {kind:9} {effort.tier:6} {task[:50]:50} {effort.reasons[0].reason[:90]}"
                )
        repo.close()

    def count(kinds, *wanted):
        return sum(n for (kind, tier), n in tiers.items() if kind in kinds and tier in wanted)

    risky, every = count(RISKY, "LOW", "MEDIUM", "HIGH"), ("LOW", "MEDIUM", "HIGH")
    report("tasks", tiers.total(), "", least=40)
    report(f"auth, payments or migration rated LOW, of {risky}", count(RISKY, "LOW"), "", most=0)
    report(f"auth, payments or migration rated HIGH, of {risky}", count(RISKY, "HIGH"), "")
    documents, others = count(["docs"], *every), count(["other"], *every)
    report(f"documentation above LOW, of {documents}", count(["docs"], *every[1:]), "", most=0)
    for tier in every:
        report(f"other changes rated {tier}, of {others}", count(["other"], tier), "")
