"""The speed of recall through a hook, the CLI and MCP, at 4,000 and 100,000 nodes.

Texts and queries are sentences of the sets in AGENTIX_BENCH_RECALL. The nodes' vectors are random,
which costs a search the same and saves half an hour; each query is embedded for real.
"""

import json
import os
import random
import statistics
import time
from pathlib import Path

import numpy as np
import psutil

from agentix.recall import model
from agentix.recall.index import SearchIndex
from agentix.respond import wire
from tests.benchmarks import measure
from tests.benchmarks.measure import beside_floor, hook_beside_floor, report, report_timing
from tests.mcp.client import Client
from tests.recall.knowledge import add
from tests.support import AGENTIX, Repo, wait_for

ONLY_BY_NAME = True
QUERY_WORDS = 12


def run(scratch):
    if not (folder := os.environ.get("AGENTIX_BENCH_RECALL")):
        print("  skipped: set AGENTIX_BENCH_RECALL")
        return
    texts = _column(folder, "memories", "text")
    queries = [" ".join(q.split()[:QUERY_WORDS]) for q in _column(folder, "queries", "query")]
    repo = Repo.create(scratch / "shop").with_shop().init()
    found = model.prepare(repo.project, folder=os.environ.get("AGENTIX_BENCH_MODEL"))
    assert found.mode == "hybrid", found.detail
    try:
        grow(repo, texts, 4000)
        for mode, most in (("lexical", 12), ("hybrid", 40)):
            command = [*AGENTIX, "recall", queries[0], "--mode", mode]
            timing = beside_floor(command, cwd=repo.root, runs=20)
            report_timing(f"4,000 nodes: CLI recall, {mode}", timing, most=most)
        report_timing("4,000 nodes: MCP recall", over_mcp(repo, queries), most=1.5)
        report_timing("4,000 nodes: cold prompt hook, lexical", prompts(repo, queries))
        report_timing("4,000 nodes: warm prompt hook, hybrid", warm(repo, queries), most=4)
        repo.ask("worker", "stop")
        grow(repo, texts, 100_000)
        report_timing("100,000 nodes: MCP recall", over_mcp(repo, queries), most=8)
        report_timing("100,000 nodes: warm prompt hook, hybrid", warm(repo, queries))
        memory = sum(process.memory_full_info().pss for process in _service(repo).values())
        report("100,000 nodes: the service", memory / 1e6, "MB PSS", most=400)
    finally:
        repo.close()


def grow(repo, texts, count):
    pick, index = random.Random(count), repo.workspace.kept(SearchIndex)
    sentences = [each[:200] for text in texts for each in text.split(". ")]
    with repo.store.transaction():
        for number in range(index.size(), count):
            add(repo, f"{'. '.join(pick.sample(sentences, 2))} ({number})", validated=False)
    index.update()
    generator = np.random.default_rng(count)
    while waiting := index.unembedded(5000):
        vectors = generator.standard_normal((len(waiting), 384), np.float32)
        index.vectors().add([(entry, v) for (entry, _), v in zip(waiting, vectors, strict=True)])


def over_mcp(repo, queries):
    times, floors = [], []
    with Client(repo.root) as client:
        assert client.call("recall", query=queries[0])["mode"] == "hybrid"
        for query in queries[-100:]:
            start = time.perf_counter()
            client.call("recall", query=query)
            times.append(time.perf_counter() - start)
            floors.append(measure.seconds(measure.FLOOR))
    return measure.Timing(statistics.median(times), max(times), statistics.median(floors))


def prompts(repo, queries):
    def payload(number):
        agent = repo.agent(os.urandom(4).hex())
        return json.dumps(agent.payload("UserPromptSubmit", prompt=queries[number])).encode()

    return hook_beside_floor(repo, payload)


def warm(repo, queries):
    repo.ask("worker", "start")
    wait_for((repo.state / wire.SOCKET).exists)
    repo.agent().start()
    responder = _service(repo)["responder"]
    wait_for(lambda: any("tokenizers" in m.path for m in responder.memory_maps()), "the model")
    wait_for(lambda: responder.cpu_percent(0.3) == 0, "the model to load")
    return prompts(repo, queries)


def _service(repo):
    return {p["role"]: psutil.Process(p["pid"]) for p in repo.ask("worker", "status")["processes"]}


def _column(folder, name, field):
    files = sorted(Path(folder).glob(f"*/{name}.jsonl"))
    return [json.loads(line)[field] for file in files for line in file.read_bytes().splitlines()]
