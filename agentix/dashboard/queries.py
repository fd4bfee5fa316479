"""What can be asked. Each is served as `/api/v1/<name>`, and the pages call the same functions."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field

from agentix.calling import inside
from agentix.checks.result import Verdict
from agentix.code import impact as impacts
from agentix.dashboard import atlas
from agentix.gates import verdicts
from agentix.gates.contracts import standing
from agentix.gates.frontend import baselines
from agentix.gates.guard import approvals as leaves
from agentix.gates.ledger import Entry
from agentix.health import doctor
from agentix.health import status as summaries
from agentix.memory import nodes, trace
from agentix.memory import review as inbox
from agentix.memory.finding import Kind, State
from agentix.queue import inspection, statistics
from agentix.queue.job import State as JobState
from agentix.recall import conversations as talks
from agentix.recall import search
from agentix.recall import stats as usage
from agentix.results import Page
from agentix.work.board import model as board
from agentix.work.board import reading
from agentix.work.effort import predictions as effort
from agentix.work.leases import tenures
from agentix.work.restore import points
from agentix.workers.overview import Overview, overview
from agentix.workspace import Workspace

Limit = Annotated[int, Field(ge=0, le=500)]
Offset = Annotated[int, Field(ge=0, le=2**53)]
JobId = Annotated[int, Field(ge=1, le=2**63 - 1)]


def status(here: Workspace) -> summaries.Summary:
    return summaries.status(here.project)


def health(here: Workspace) -> doctor.Diagnosis:
    return doctor.glance(here.project)


def stats(here: Workspace) -> usage.Stats:
    return usage.stats(here)


def queue(here: Workspace) -> Overview:
    return overview(here)


def throughput(here: Workspace) -> Page[statistics.Tick]:
    ticks = statistics.ticks(here.store, 600)
    return Page(ticks, len(ticks))


def jobs(
    here: Workspace,
    state: JobState | None = None,
    kind: str | None = None,
    error: str | None = None,
    limit: Limit = 25,
    offset: Offset = 0,
) -> Page[inspection.ListedJob]:
    wanted = inspection.Filter((), state, kind, error)
    return inspection.list_jobs(here.store, wanted, limit=limit, offset=offset)


def job(here: Workspace, id: JobId) -> inspection.JobDetail:
    return inspection.show_job(here.store, id)


def memory(
    here: Workspace,
    q: str = "",
    kind: Kind | None = None,
    state: State | None = None,
    limit: Limit = 25,
    offset: Offset = 0,
) -> Page[nodes.Node]:
    if not q.strip():
        return nodes.list_nodes(here, kind=kind, state=state, limit=limit, offset=offset)
    only = search.Filter([kind] if kind else (), state)
    found = search.search(here, q, limit=min(offset + limit, 1000), only=only)
    return Page([each.node for each in found.ranked[offset:]], found.total, offset)


def node(here: Workspace, id: str) -> nodes.Node:
    return nodes.one(here, id)


def evidence(here: Workspace, id: str, limit: Limit = 6, offset: Offset = 0) -> trace.Evidences:
    return trace.evidence(here.store, id, limit=limit, offset=offset)


def history(here: Workspace, id: str, limit: Limit = 25, offset: Offset = 0) -> Page[trace.Decided]:
    return trace.history(here.store, id, limit=limit, offset=offset)


def sources(here: Workspace, id: str, limit: Limit = 25, offset: Offset = 0) -> Page[trace.Step]:
    return trace.timeline(here.store, id, limit=limit, offset=offset)


def review(
    here: Workspace, reason: inbox.Reason | None = None, limit: Limit = 15, offset: Offset = 0
) -> Page[inbox.Item]:
    return inbox.pending(here, reason=reason, limit=limit, offset=offset)


def graph(
    here: Workspace, under: str = ".", show: Literal["both", "code", "knowledge"] = "both"
) -> atlas.Atlas:
    return atlas.atlas(
        here, inside(here, under), code=show != "knowledge", knowledge=show != "code"
    )


def impact(here: Workspace, target: str, limit: Limit = 12) -> impacts.Impact:
    return impacts.impact(here, inside(here, target), limit=limit)


def conversations(
    here: Workspace, limit: Limit = 25, offset: Offset = 0
) -> Page[talks.Conversation]:
    return talks.latest(here.store, limit=limit, offset=offset)


def conversation(here: Workspace, session: str) -> talks.Conversation:
    return talks.one(here.store, session)


def timeline(
    here: Workspace, session: str, limit: Limit = 100, offset: Offset = 0
) -> Page[talks.Moment]:
    return talks.timeline(here.store, session, limit=limit, offset=offset)


def ledger(
    here: Workspace,
    gate: str | None = None,
    verdict: Verdict | None = None,
    limit: Limit = 25,
    offset: Offset = 0,
) -> Page[Entry]:
    return verdicts.entries(here, gate=gate, verdict=verdict, limit=limit, offset=offset)


def contracts(here: Workspace, limit: Limit = 15, offset: Offset = 0) -> Page[standing.Contract]:
    return standing.listed(here, limit=limit, offset=offset)


def approvals(here: Workspace) -> Page[leaves.Approval]:
    waiting = leaves.pending(here.project)
    return Page(waiting, len(waiting))


def predictions(here: Workspace, limit: Limit = 10, offset: Offset = 0) -> Page[effort.Graded]:
    return effort.listed(here.store, limit=limit, offset=offset)


def boards(here: Workspace) -> Page[board.Board]:
    return reading.boards(here.store)


def tasks(
    here: Workspace,
    name: str | None = None,
    state: board.State | None = None,
    limit: Limit = 20,
    offset: Offset = 0,
) -> Page[board.Task]:
    return reading.listed(here.store, board=name, state=state, limit=limit, offset=offset)


def leases(here: Workspace, limit: Limit = 15, offset: Offset = 0) -> Page[tenures.LeasedPath]:
    return tenures.listed(here.store, limit=limit, offset=offset)


def modules(here: Workspace, limit: Limit = 10) -> Page[reading.ModuleTime]:
    return reading.time_by_module(here.store, limit=limit)


def restore_points(here: Workspace, limit: Limit = 10, offset: Offset = 0) -> Page[points.Point]:
    return points.listed(here, limit=limit, offset=offset)


def screens(here: Workspace) -> Page[baselines.Visited]:
    return baselines.listed(here)


QUERIES: dict[str, Callable[..., Any]] = {
    query.__name__: query
    for query in (
        *(status, health, stats, queue, throughput, jobs, job),
        *(memory, node, evidence, history, sources, review, graph, impact),
        *(conversations, conversation, timeline, ledger, contracts, approvals),
        *(predictions, boards, tasks, leases, modules, restore_points, screens),
    )
}
