"""Briefs: what is worth saying at a given moment, within a budget."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from agentix.errors import Status
from agentix.memory import hunks, nodes
from agentix.memory.commands import project_commands
from agentix.memory.failures import SLIP
from agentix.memory.finding import FIRST_HAND, Kind, State
from agentix.memory.nodes import Node
from agentix.memory.visibility import Visible, visible
from agentix.recall.budget import Item, fit, tokens
from agentix.recall.framing import framed, inert
from agentix.recall.places import named_in, with_folders
from agentix.results import Page, age
from agentix.store.connection import marks
from agentix.workspace import Workspace

_PROMPT_ITEMS = 3
_CLOSE_TO_BEST = 0.75
_LOADED = 60  # More lines than the largest budget holds.
_PINNED = 1000
_RULES_FIRST, _COMMANDS, _OTHER_COMMANDS = 5, 4, 2
_CHARACTERS = {Kind.RULE: 400, Kind.COMMAND: 400, Kind.HANDOFF: 500}
_USUAL_CHARACTERS, _SIDE_CHARACTERS = 200, 90
_UNANCHORED = "NOT EXISTS (SELECT 1 FROM anchor WHERE node_id = node.id)"
_FILED = "SELECT 1 FROM signature WHERE node_id = node.id AND signature.signature"
_LAST_HANDOFF = (
    f"SELECT id FROM node WHERE kind = 'handoff' AND EXISTS ({_FILED} = ?) "
    "ORDER BY updated_at DESC LIMIT 1"
)
_HISTORY = (Kind.CURE, Kind.FAILED_ATTEMPT, Kind.COUPLING, Kind.FRAGILE, Kind.REVERT)
# Of these a file may have hundreds from an import, so only those that someone vouched for count.
_STATED = (Kind.DECISION, Kind.VALUE, Kind.LESSON, Kind.FLAKY, Kind.NOTE)
_PER_KIND = 5


class Brief(NamedTuple):
    status: Status
    text: str  # Framed as recalled data, or empty.
    items: list[Item]
    total: int
    tokens: int
    missing: list[str]  # The ids of must-keep items that did not fit.
    needed: int | None  # The budget that would hold them all.


class Offer(NamedTuple):
    """What could be said, best first."""

    heading: str
    required: Sequence[Item]  # Never left out without saying so.
    optional: Sequence[Item]
    unlisted: int = 0  # How many more there are.
    more: str = "agentix recall WORDS"  # The command that gives the rest.
    again: str = "agentix brief"  # The one that gives this offer, with another budget.

    def without(self, ids: Collection[str]) -> "Offer":
        return self._replace(
            required=[item for item in self.required if item.id not in ids],
            optional=[item for item in self.optional if item.id not in ids],
        )


def at_start(workspace: Workspace) -> Offer:
    """A rule about a file waits until that file is opened, unless it is pinned."""
    said = f"kind = 'rule' AND (state = 'validated' OR origin IN ({marks(FIRST_HAND)}))"
    rules = nodes.in_use(workspace, f"{said} AND {_UNANCHORED}", *FIRST_HAND, limit=_LOADED)
    here = f"worktree:{workspace.project.worktree}"
    handoff = nodes.in_use(workspace, f"id = ({_LAST_HANDOFF})", here, limit=1)
    pinned = nodes.pinned(workspace, limit=_PINNED)
    first, rest = rules.items[:_RULES_FIRST], rules.items[_RULES_FIRST:]
    optional = items([*first, *_commands(workspace), *handoff.items, *rest])
    more = "agentix memory list"
    return Offer("About this project:", items(pinned.items), optional, _rest(rules, pinned), more)


def at_prompt(
    workspace: Workspace, prompt: str, *, near: Sequence[str] = (), told: Collection[str] = ()
) -> Offer:
    """Nothing, unless one of the best three matches is strong and has not been `told` yet."""
    from agentix.recall.search import search

    near = [*near, *named_in(prompt)]
    found = search(workspace, prompt, limit=_PROMPT_ITEMS, near=near, unasked=True, in_hook=True)
    # These match any prompt that names a file's subject, and come when that file is opened.
    waiting = (Kind.COUPLING, Kind.FRAGILE)
    fresh = [r for r in found.ranked if r.node.id not in told and r.node.kind not in waiting]
    if not any(each.match.is_strong for each in fresh):
        return Offer("", [], [])
    bar = _CLOSE_TO_BEST * fresh[0].score
    chosen = items(each.node for each in fresh if each.match.is_strong or each.score >= bar)
    # A close match is often about something else, and no score tells the two apart.
    return Offer("Possibly related:", [], chosen, max(found.strong - len(found.ranked), 0))


def at_file(workspace: Workspace, path: str) -> Offer:
    """The best of each kind comes before the second of any."""
    vouched = f"state = 'validated' AND kind IN ({marks(_STATED)})"
    # A slip that was made once is worth telling only when it fails again.
    no_slip = f"(occurrences > 1 OR NOT EXISTS ({_FILED} = ?))"
    pages = [
        _about(workspace, with_folders(path), "kind = ?", Kind.RULE),
        *(_about(workspace, [path], f"kind = ? AND {no_slip}", kind, SLIP) for kind in _HISTORY),
        _about(workspace, [path], vouched, *_STATED),
    ]
    in_turn = [page.items[n] for n in range(_PER_KIND) for page in pages if n < len(page.items)]
    required = items(_about(workspace, with_folders(path), "pinned = 1", limit=_PINNED).items)
    commands = "agentix why PATH", "agentix brief --path PATH"
    heading = f"Known about {_flat(path, 120)}:"
    return Offer(heading, required, items(in_turn), _rest(*pages), *commands)


def at_command(workspace: Workspace, variant: str) -> Offer:
    return Offer(
        "This command has failed here before:", [], items(nodes.load(workspace, [variant]))
    )


def for_task(
    workspace: Workspace,
    task: str,
    *,
    paths: Sequence[str] = (),
    budget: int,
    required: Sequence[Item] = (),
    told: Collection[str] = (),
) -> Brief:
    """All that bears on a task and is not `told` already. `required` adds must-keep items."""
    from agentix.recall.search import search

    paths = list(dict.fromkeys([*paths, *named_in(task)[:_PER_KIND]]))
    found = search(workspace, task, limit=5, near=paths, in_hook=workspace.in_hook)
    start, by_file = at_start(workspace), [at_file(workspace, path) for path in paths]
    pinned = [
        *nodes.in_use(workspace, f"pinned = 1 AND {_UNANCHORED}", limit=_PINNED).items,
        *(each.node for each in found.ranked if each.node.pinned),
    ]
    related = items(each.node for each in found.ranked)
    about = [item for offer in by_file for item in offer.optional]
    optional = [*related[:_PROMPT_ITEMS], *about, *start.optional, *related[_PROMPT_ITEMS:]]
    unlisted = found.total - len(found.ranked) + sum(o.unlisted for o in (start, *by_file))
    heading = "The project's rules, and what is possibly related to this task:"
    kept = [*required, *items(pinned), *(item for offer in by_file for item in offer.required)]
    offer = Offer(heading, kept, optional, unlisted, again="agentix brief TASK --path PATH")
    return compose(offer.without(told), budget)


def compose(offer: Offer, budget: float) -> Brief:
    """The text is within the budget, but for the notice that must-keep items are not in it."""
    required = {item.id: item for item in offer.required}
    offered = list((required | {item.id: item for item in offer.optional} | required).values())
    if not offered:
        return Brief(Status.NO_RESULTS, "", [], 0, 0, [], None)
    total = len(offered) + offer.unlisted
    costs = [tokens(inert(f"{_line(item)}\n")) for item in offered]
    flags = [item.id in required for item in offered]
    whole = tokens(_text(offer, offered, total, ""))
    frame = tokens(_text(offer, [], total, ""))
    needed = min(frame + sum(costs[: len(required)]), whole)
    notice = ""
    if required and needed > budget:
        notice = (
            "INSUFFICIENT_BUDGET: pinned or protected items are missing here. "
            f"`{offer.again} --budget {needed}` gives all {len(required)}."
        )
    room = sum(costs) if whole <= budget else budget - frame - tokens(f"{notice}\n" * bool(notice))
    kept = [offered[n] for n in fit(costs, flags, room) if flags[n] or not notice]
    missing = [id for id, item in required.items() if item not in kept]
    if not kept and not notice:
        return Brief(Status.INSUFFICIENT_BUDGET, "", [], total, 0, [], frame + costs[0])
    text = _text(offer, kept, total, notice)
    status = Status.INSUFFICIENT_BUDGET if missing else Status.OK
    return Brief(status, text, kept, total, tokens(text), missing, needed if missing else None)


def items(found: Iterable[Node]) -> list[Item]:
    """As much of each node as an agent may be told unasked."""
    return [
        Item(node.id, node.kind, node.state, _wording(node), node.updated_at)
        for node in found
        if visible(node) is not Visible.NOTHING
    ]


def _wording(node: Node) -> str:
    if visible(node) is Visible.TITLE:
        return f"Unconfirmed: {node.title}"
    limit = None if node.pinned else _CHARACTERS.get(node.kind, _USUAL_CHARACTERS)
    text = _gist(node) or _flat(node.text, limit)
    if visible(node) is Visible.QUOTE:
        text = f'The user said: "{text}"'
    if node.state is State.SUSPECT:
        return f"{text} ({_flat(node.changed[0], 80)} has changed since.)"
    if node.kind is Kind.RULE and node.paths:
        return f"{text} (For {_flat(', '.join(node.paths), 80)}.)"
    return text


def _gist(node: Node) -> str:
    """Of a cure or a failed attempt, whose text reaches the change only after its failures."""
    learned = node.kind in (Kind.CURE, Kind.FAILED_ATTEMPT)
    if not (found := hunks.of_text(node.text) if learned else []):
        return ""
    old, new = (_flat("\n".join(found[0].side(sign)), _SIDE_CHARACTERS) for sign in "-+")
    if old and new:
        return f"{node.title}: `{old}` became `{new}`"
    return f"{node.title}: `{old or new}` was {'removed' if old else 'added'}"


def _text(offer: Offer, kept: Sequence[Item], total: int, notice: str) -> str:
    lines = [offer.heading, *map(_line, kept), notice]
    if total > len(kept):
        lines.append(f"{total - len(kept):,} more left out: `{offer.more}`.")
    lines.append("Details: `agentix memory show ID`.")
    return framed("\n".join(filter(None, lines)))


def _line(item: Item) -> str:
    """One line, so that no text can pose as another item."""
    when = "" if item.at is None else f", {age(item.at)}"
    return f"[{item.kind} {item.id}, {item.state}{when}] {' '.join(item.text.split())}"


def _flat(text: str, limit: int | None) -> str:
    line = " | ".join(" ".join(each.split()) for each in text.splitlines() if each.strip())
    return line if limit is None or len(line) <= limit else f"{line[:limit].rstrip()}…"


def _commands(workspace: Workspace) -> list[Node]:
    """The usual way to run each sort of check in each folder, then variants and stated ones."""
    usual: dict[tuple[str, str], str] = {}
    for id, sort, command in project_commands(workspace.store):
        usual.setdefault((sort, command.partition(" && ")[0] * command.startswith("cd ")), id)
    no_check = f"kind = 'command' AND NOT EXISTS ({_FILED} LIKE ?)"
    others = nodes.in_use(workspace, no_check, "sort:%", limit=_OTHER_COMMANDS)
    return nodes.load(workspace, list(usual.values())[:_COMMANDS]) + others.items


def _about(
    workspace: Workspace, paths: list[str], condition: str, *values: str, limit: int = _PER_KIND
) -> Page[Node]:
    anchored = f"id IN (SELECT node_id FROM anchor WHERE path IN ({marks(paths)}))"
    return nodes.in_use(workspace, f"{anchored} AND {condition}", *paths, *values, limit=limit)


def _rest(*pages: Page[Node]) -> int:
    return sum(page.total - len(page.items) for page in pages)
