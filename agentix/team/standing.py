"""How this clone stands with its team."""

from contextlib import closing
from typing import NamedTuple

from agentix.capture import spool
from agentix.errors import SchemaMismatch, Status
from agentix.project import Project
from agentix.store import membership, mirror, opening
from agentix.store.connection import ServerError, Store

_MEMBERS_LISTED = 50


class Member(NamedTuple):
    role: str
    machine: str
    contributions: int  # Occurrences of knowledge.
    last_at: float


class Standing(NamedTuple):
    """What only the server can tell is None while it cannot be used."""

    status: Status
    joined: bool
    server: str | None = None
    project: str | None = None
    machine: str | None = None
    share_activity: bool = False
    spooled: int = 0
    copied_at: float | None = None  # When the copy that hooks read last followed the server.
    problem: str | None = None
    encrypted: bool | None = None
    knowledge: int | None = None
    members: list[Member] | None = None  # Those who have contributed, the latest first.
    total_members: int | None = None


def standing(project: Project) -> Standing:
    with closing(opening.connect(project)) as local:
        position = mirror.position(local)
    if (team := membership.find(project)) is None:
        return Standing(Status.OK, joined=False)
    known = Standing(
        *(Status.OK, True, team.address, team.project, team.machine, team.share_activity),
        *(spool.depth(project), position.at if position else None),
    )
    try:
        with closing(opening.open_server(project, team)) as server:
            members = _members(server)
            return known._replace(
                encrypted=server.server.pgconn.ssl_in_use,
                knowledge=server.value("SELECT count(*) FROM node"),
                members=members[:_MEMBERS_LISTED],
                total_members=len(members),
            )
    except SchemaMismatch as error:
        return known._replace(status=error.status, problem=str(error))
    except ServerError as error:
        return known._replace(status=Status.DEGRADED, problem=str(error))


def _members(server: Store) -> list[Member]:
    sql = "SELECT written_by, count(*), max(at) FROM occurrence GROUP BY 1 ORDER BY 3 DESC"
    rows = ((*who.rsplit(" ", 1), count, at) for who, count, at in server.rows(sql))
    return list(map(Member._make, rows))
