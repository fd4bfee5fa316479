"""What compaction saves, and what it keeps."""

import json
import shlex
import time

from tests.benchmarks.measure import report
from tests.recall.outputs import ERROR, service_log, write_suite
from tests.support import PYTEST, Repo


def run(scratch):
    repo = Repo.create(scratch / "shop").with_shop().init()
    names = write_suite(repo)
    ran = json.loads(repo.run("run", "--json", "--", *shlex.split(PYTEST), "test_orders.py").stdout)
    whole = ran["saved_bytes"] + len(ran["text"].encode())
    report("pytest, 20 failures: saved", 100 * ran["saved_bytes"] / whole, "%", least=90)
    report("  names kept", sum(f"{name} " in ran["text"] for name in names), "names", least=20)
    repo.write("service.log", service_log())
    start = time.perf_counter()
    log = json.loads(repo.run("compact", "service.log", "--json").stdout)
    note = f"{log['original_bytes']:,} bytes in {time.perf_counter() - start:.2f} s"
    saved = 100 * log["saved_bytes"] / log["original_bytes"]
    report("log of 20,000 lines: saved", saved, "%", least=99, note=note)
    report("  errors kept", log["text"].count(ERROR), "errors", least=1)
    repo.close()
