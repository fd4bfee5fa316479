"""How often recall and the prompt brief find the right node, and how often they keep quiet.

AGENTIX_BENCH_RECALL is a folder of sets, each with memories.jsonl and queries.jsonl.
AGENTIX_BENCH_HISTORY is a repository from which one more is derived.
AGENTIX_BENCH_MODEL is a folder with the model, which is downloaded otherwise.
"""

import json
import os
import random
import time
from functools import cache
from pathlib import Path
from statistics import mean

from agentix.memory import knowledge
from agentix.memory.rulings import Action, Actor, Ruling
from agentix.recall import brief, encoder, layers, model, search
from agentix.recall.index import SearchIndex
from agentix.recall.model import Mode
from tests.benchmarks import history_set
from tests.benchmarks.measure import report
from tests.support import Repo, wait_for

ONLY_BY_NAME = True
TARGETS = {"pytest-history": 87, "hadoop-duplicates": 75}
FOREIGN_QUERIES = 200
SMALL = 150


def run(scratch):
    if not (sets := dict(_sets())):
        print("  skipped: set AGENTIX_BENCH_RECALL or AGENTIX_BENCH_HISTORY")
        return
    encoder.Encoder.embed = cache(encoder.Encoder.embed)  # Each query is asked several times.
    search.keep_model_loaded()
    for name, whole in sets.items():
        others = {n: qs[:FOREIGN_QUERIES] for n, (_, qs) in sets.items() if n != name}
        for label, (memories, queries) in {name: whole, f"{name}-small": _small(*whole)}.items():
            repo = imported(scratch / label, memories)
            wait_for(lambda: search.warm_up(repo.project), "the model")  # noqa: B023
            print(f"  {label}: {len(memories):,} memories, {len(queries)} queries")
            _measure(repo, label, queries, others)
            repo.close()


def imported(root, memories):
    repo = Repo.create(root).with_shop().init()
    found = model.prepare(repo.project, folder=os.environ.get("AGENTIX_BENCH_MODEL"))
    assert found.mode == Mode.HYBRID, found.detail
    file = root.with_suffix(".jsonl")
    file.write_text("".join(f"{json.dumps(memory)}\n" for memory in memories))
    assert repo.ask("import", file)["status"] == "OK"
    repo.drain()
    assert not repo.workspace.kept(SearchIndex).unembedded(1)
    return repo


def _small(memories, queries):
    """A memory of the size that most projects have, with the queries that it answers."""
    chance = random.Random(1)
    asked = chance.sample(queries, min(SMALL // 3, len(queries)))
    answers = {ref for query in asked for ref in query["relevant"]}
    shuffled = chance.sample(memories, len(memories))
    return sorted(shuffled, key=lambda memory: memory["id"] not in answers)[:SMALL], asked


def _sets():
    if folder := os.environ.get("AGENTIX_BENCH_RECALL"):
        for path in sorted(Path(folder).glob("*/queries.jsonl")):
            files = path.with_name("memories.jsonl"), path
            yield (
                path.parent.name,
                [list(map(json.loads, f.read_bytes().splitlines())) for f in files],
            )
    if repository := os.environ.get("AGENTIX_BENCH_HISTORY"):
        yield f"{Path(repository).name}-history", history_set.derive(repository)


def _measure(repo, name, queries, others):
    workspace = repo.workspace

    def answers(query, mode):
        found = layers.recall(workspace, query["query"], limit=5, mode=mode).items
        return {hit.id for hit in found if hit.ref in query["relevant"]}

    def briefed(query):
        offer = brief.at_prompt(workspace, query["query"])
        return {
            item.id for item in brief.compose(offer, workspace.settings.recall.prompt_tokens).items
        }

    hits = [(query, ids) for query in queries if (ids := answers(query, Mode.HYBRID))]
    share = 100 * len(hits) / len(queries)
    report("recall@5", share, "%", least=TARGETS.get(name))
    report("  lexical", _percent(answers(query, Mode.LEXICAL) for query in queries), "%")
    alone = _percent(_nearest(workspace, query) for query in queries)
    report("  the model alone", alone, "%")
    if not name.endswith("-small"):
        misses, aim = 100 * (100 - share) / (100 - alone), None if name in TARGETS else 50
        report("  misses, as a share of the model's", misses, "%", most=aim)
    report("prompt brief keeps", _percent(ids & briefed(q) for q, ids in hits), "% hits", least=85)
    for other, foreign in others.items():
        report(f"  fires on queries of {other}", _percent(map(briefed, foreign)), "%", most=5)
    hard = _percent(_without_answer(repo, query, briefed) for query in queries)
    report("  fires with the answer removed", hard, "%", most=25)


def _nearest(workspace, query):
    """Exactly, and with no threshold: what a plain vector store would answer."""
    index = workspace.kept(SearchIndex)
    vector = search.warm_up(workspace.project).embed(query["query"])
    cosines = index.vectors().cosines(vector, also=(), at_least=index.size(), among=None)
    best = index.node_ids(sorted(cosines, key=cosines.get)[-5:]).values()
    sql = "SELECT ref FROM node WHERE id = ?"
    return any(workspace.store.value(sql, id) in query["relevant"] for id in best)


def _without_answer(repo, query, ask):
    store, sql = repo.store, "SELECT id FROM node WHERE ref = ?"
    ids = [id for ref in query["relevant"] for (id,) in store.rows(sql, ref)]

    def rule(action):
        with store.transaction():
            for id in ids:
                knowledge.rule(store, id, Ruling(action, Actor.PERSON, time.time()))

    rule(Action.FORGET)
    answer = ask(query)
    rule(Action.RESTORE)
    layers.recall(repo.workspace, query["query"], limit=1)  # This gives them their vectors again.
    return answer


def _percent(outcomes):
    return 100 * mean(map(bool, outcomes))
