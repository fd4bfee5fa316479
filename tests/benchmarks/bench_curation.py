"""Writing knowledge, and finding duplicates among it, as memory grows."""

import itertools
import random
import time
from contextlib import closing

from agentix.activity import Origin
from agentix.memory import knowledge
from agentix.memory.finding import Draft, Finding, Kind, statement_id, title_of
from agentix.memory.similar import SimilarIndex
from tests.benchmarks.measure import report
from tests.support import Repo

SIZES = (5_000, 50_000)
PLANTED = 500


def statements(count):
    """Synthetic: words drawn by Zipf's law, a tenth from one template, and planted variants."""
    draw = random.Random(6)
    words = ["".join(draw.choices("bcdfghklmnprtvz", k=7)) for _ in range(8000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def sentence():
        return draw.choices(words, cum_weights=weights, k=draw.randint(8, 20))

    texts = [
        " ".join(sentence()) if n % 10 else f"Build {n} passed on the staging cluster"
        for n in range(count - 2 * PLANTED)
    ]
    originals = [sentence() for _ in range(PLANTED)]
    pairs = [(" ".join(each), " ".join(["never", *each[:-1], "other"])) for each in originals]
    return [*(first for first, _ in pairs), *texts, *(second for _, second in pairs)], pairs


def cpu_seconds(action):
    start = time.process_time()
    result = action()
    return time.process_time() - start, result


def measure(repo, size):
    texts, planted = statements(size)

    def write():
        with repo.store.transaction():
            for text in texts:
                draft = Draft(Kind.NOTE, title_of(text), text, Origin.IMPORT)
                knowledge.record(
                    repo.store, Finding(statement_id(Kind.NOTE, text), draft, "a", 1.0)
                )

    report(f"record, {size:,} nodes", cpu_seconds(write)[0] / size * 1e6, "µs/node")
    with closing(SimilarIndex(repo.workspace)) as index:
        seconds, pairs = cpu_seconds(index.pairs)
    report(f"find duplicates, {size:,} nodes", seconds / size * 1e6, "µs/node")
    found = {(pair.older, pair.newer) for pair in pairs if pair.conflict}
    hits = sum(tuple(statement_id(Kind.NOTE, text) for text in pair) in found for pair in planted)
    report("  planted conflicts found", 100 * hits / PLANTED, "%")
    report("  memory review", cpu_seconds(lambda: repo.ask("memory", "review"))[0], "s")
    id = statement_id(Kind.NOTE, texts[0])
    report("  purge", cpu_seconds(lambda: repo.ask("purge", id, "--as-user"))[0], "s")
    return seconds / size


def run(scratch):
    costs = []
    for size in SIZES:
        with closing(Repo.create(scratch / f"memory-{size}").init()) as repo:
            costs.append(measure(repo, size))
    note = "quadratic growth would be 10"
    report(
        "duplicates: cost per node at 10x the nodes", costs[1] / costs[0], "x", most=2, note=note
    )
