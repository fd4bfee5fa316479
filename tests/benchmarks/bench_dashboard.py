"""Each page with 1,000,000 activities, 100,000 nodes and Django's index (AGENTIX_BENCH_DJANGO)."""

import os
import statistics
import subprocess
import time

from playwright.sync_api import sync_playwright

from agentix.activity import Origin
from agentix.code.anchors import Anchor
from agentix.dashboard.pages import NAVIGATION
from agentix.memory import knowledge
from agentix.memory.finding import Draft, Finding, Kind, statement_id
from tests.benchmarks import workload
from tests.benchmarks.bench_import import sentence
from tests.benchmarks.measure import FLOOR, report, seconds
from tests.browser import chromium_path
from tests.dashboard.conftest import serving
from tests.dashboard.test_server import fetch
from tests.support import Repo

ONLY_BY_NAME = True


def run(scratch):
    if not (django := os.environ.get("AGENTIX_BENCH_DJANGO")):
        print("  skipped: set AGENTIX_BENCH_DJANGO to a git checkout of Django")
        return
    subprocess.run(["git", "clone", "-q", django, scratch / "django"], check=True)
    repo = Repo(scratch / "django").init()
    fill(repo)
    measure(repo)


def fill(repo):
    store, paths = repo.store, repo.git("ls-files", "*.py").splitlines()
    for seed in range(10):
        workload.store_all(
            store, workload.conversations("0" * 40, 100_000, seed=seed, days_ago=seed)
        )
    with store.transaction():  # The jobs are marked done: running them would only take longer.
        done = store.run("UPDATE job SET state = 'done', finished_at = created_at + 0.01")
        store.run("INSERT INTO queue_kind (kind, completed) VALUES ('observe', ?)", done)
        for number in range(100_000):
            text, anchor = sentence(number), Anchor(paths[number % len(paths)])
            draft = Draft(Kind.NOTE, text[:80], text, Origin.IMPORT, (anchor,))
            knowledge.record(
                store, Finding(statement_id(Kind.NOTE, text), draft, "made", number + 1.0)
            )
    repo.ask("code", "index")
    repo.ask("recall", "word1")
    repo.ask("memory", "review")


def measure(repo):
    node = repo.ask("memory", "list", "--limit", 1)["items"][0]["id"]
    pages = [
        *NAVIGATION,
        "needs",
        "memory?q=word7+word8",
        f"node?id={node}",
        "conversation?session=0-5",
        "graph?under=django",
    ]
    floor = statistics.median(seconds(FLOOR) for _ in range(30))
    with serving(repo) as address:
        for page in pages:
            first, *later = (
                timed(lambda page=page: fetch(address, f"/{page}")[0] == 200) for _ in range(6)
            )
            note = f"{statistics.median(later) * 1000:.0f} ms; the first time {first * 1000:.0f} ms"
            report(f"/{page}", statistics.median(later) / floor, "x floor", most=15, note=note)
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=chromium_path()) as browser,
    ):
        open_graph(repo, browser.new_page(), "with its index")
        for file in repo.state.glob("cache/*code.db*"):
            file.unlink()
        open_graph(repo, browser.new_page(), "with no index")


def open_graph(repo, tab, case):
    """As the first request of a new dashboard."""
    with serving(repo) as address:
        url = address.replace("/?", "/graph?")
        took = timed(lambda: tab.goto(url).ok and tab.locator(".ring a").count())
        report(f"the graph {case}, first drawn in Chromium", took, "s", most=2)
        took += timed(
            lambda: not tab.locator(".ring path.import").first.wait_for(state="attached", timeout=0)
        )
        report(f"the graph {case}, with the code's imports", took, "s")
        tab.close()


def timed(step):
    start = time.perf_counter()
    assert step()
    return time.perf_counter() - start
