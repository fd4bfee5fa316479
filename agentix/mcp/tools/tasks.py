"""The agent's side of the task board and the restore points."""

from collections.abc import Callable, Sequence
from typing import Literal

from agentix.errors import BadInput
from agentix.mcp.tool import writer
from agentix.work.board.model import MAIN_BOARD, Draft, NoteKind
from agentix.work.tier import Tier
from agentix.workspace import Workspace

Action = Literal[
    "list", "show", "add", "claim", "next", "lease", "renew", "release", "note", "block", "split",
    "submit", "review", "accept", "reject",
]  # fmt: skip
_MAX_WAIT_SECONDS = 45  # Hosts give up on a call after about a minute.


@writer
def task(
    here: Workspace,
    action: Action,
    id: str = "",
    owner: str = "",
    token: int = 0,
    text: str = "",
    paths: Sequence[str] = (),
    after: Sequence[str] = (),
    kind: NoteKind = NoteKind.FACT,
    tier: Tier = Tier.MEDIUM,
    board: str = MAIN_BOARD,
    subject: str = "",
    wait: bool = False,
) -> object:
    """Shared task board. `owner` is your name. claim, next and lease reserve `paths` and give the
    `token` for renew, release, block, submit. review finds one to accept or reject. `text`: title
    then objective, note, reason, report, or a part per line."""
    from agentix.work.board import claims, notes, planning, reading, review, waiting

    if action in ("renew", "release", "submit") and not token:
        raise BadInput(f"{action} needs the token that claim, next or lease gave.")
    title, _, objective = text.strip().partition("\n")
    draft = Draft(id, title, objective, paths=paths, tier=tier, after=after, board=board)
    patience = _MAX_WAIT_SECONDS * wait
    actions: dict[str, Callable[[], object]] = {
        "list": lambda: reading.listed(here.store, board=board, limit=20),
        "show": lambda: reading.detail(here.store, id, limit=20),
        "add": lambda: planning.add(here, draft, by=owner),
        "claim": lambda: claims.claim(here, id, owner, paths),
        "next": lambda: waiting.next_task(here, owner, board=board, wait=patience),
        "lease": lambda: (
            claims.extend(here, token, paths) if token else claims.lease(here, paths, owner)
        ),
        "renew": lambda: claims.renew(here, token, id),
        "release": lambda: claims.release(here, token, id, reason=text),
        "note": lambda: notes.add(here, id, kind, text, by=owner),
        "block": lambda: claims.block(here, id, text, token=token or None, by=owner),
        "split": lambda: planning.split(
            here, id, planning.numbered(here, id, text.splitlines()), token=token or None, by=owner
        ),
        "submit": lambda: review.submit(here, id, token, report=text),
        "review": lambda: waiting.next_review(here, owner, board=board, wait=patience),
        "accept": lambda: review.approve(here, id, owner, finding=text, subject=subject),
        "reject": lambda: review.reject(here, id, owner, text),
    }
    return actions[action]()


@writer
def restore_point(
    here: Workspace, action: Literal["create", "list", "preview"], id: str = "", label: str = ""
) -> object:
    """Save the working tree before a risky step. Going back is `agentix restore-point apply`."""
    from agentix.work.restore import plan, points

    if action == "create":
        return points.create(here, label)
    return points.listed(here, limit=20) if action == "list" else plan.preview(here, id, limit=30)
