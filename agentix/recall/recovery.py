"""Getting evidence back, whole or in part, after checking it against its hash."""

import contextlib
import re
from typing import Any, NamedTuple

from agentix.errors import BadInput, Status
from agentix.memory.finding import Artifact
from agentix.recall import compaction
from agentix.recall.budget import Account, tokens
from agentix.recall.shapes import structured
from agentix.store.connection import UNAVAILABLE, Store
from agentix.workspace import Workspace

_STEP = r"""\.?([^.\[\]]+)|\[(-?\d+)\]|\[(-?\d*):(-?\d*)\]|\["([^"]*)"\]|\['([^']*)'\]"""


class Part(NamedTuple):
    lines: str = ""  # `A-B`, `A-` or `A`, counted from 1.
    pattern: str = ""
    json_path: str = ""
    context: int = 0  # Lines around each match.


class Recovered(NamedTuple):
    status: Status
    reference: str
    text: str = ""
    sha256: str | None = None
    total_lines: int | None = None
    message: str = ""


def recover(
    workspace: Workspace,
    reference: str,
    part: Part,
    *,
    budget: int | None = None,
    task: str | None = None,
    most: int | None = None,
) -> Recovered:
    """`most` bounds this one answer, in tokens, whatever the task's budget."""
    store = workspace.store
    if (row := _find(store, reference)) is None:
        days = workspace.settings.retention.evidence_days
        message = f"No evidence {reference} is kept here. Originals go after {days:g} days."
        return Recovered(Status.EXPIRED, reference, message=message)
    id, content = row
    if Artifact("", content).id != id:
        message = f"Evidence {reference} no longer matches its hash, so it is not shown."
        return Recovered(Status.EVIDENCE_CHANGED, reference, sha256=id, message=message)
    lines = re.findall(r"[^\n]*\n|[^\n]+", content)
    text = _select(lines, part)
    found = Recovered(Status.OK if text or not content else Status.NO_RESULTS, reference, text, id)
    found = found._replace(total_lines=len(lines))
    account = Account(workspace.project, budget, task)
    if (cost := tokens(text)) > (room := min(account.room, most or account.room)):
        message = f"That is {cost:,} tokens and {room:,.0f} are allowed. Ask for fewer lines."
        return found._replace(status=Status.INSUFFICIENT_BUDGET, text="", message=message)
    account.spend(cost)
    if store.value("SELECT 1 FROM saving WHERE evidence_id = ? LIMIT 1", id):
        with contextlib.suppress(*UNAVAILABLE):  # A read-only store still answers.
            compaction.count(store, id, 0, len(text.encode()))
    return found


def _find(store: Store, reference: str) -> tuple[Any, ...] | None:
    if not re.fullmatch(r"[0-9a-f]{8,64}", reference):
        raise BadInput(f"{reference!r} is not a reference: that is 8 to 64 of 0-9 and a-f.")
    sql = "SELECT id, content FROM evidence WHERE id BETWEEN ? AND ? LIMIT 2"
    rows = store.rows(sql, reference, f"{reference}g")
    if len(rows) > 1:
        raise BadInput(f"Several references start with {reference}. Give more of it.")
    return rows[0] if rows else None


def _select(lines: list[str], part: Part) -> str:
    if part.json_path:
        if part.lines or part.pattern:
            raise BadInput("A JSON path cannot be combined with lines or a pattern.")
        return _at_path("".join(lines), part.json_path)
    span = _span(part.lines, len(lines)) if part.lines else range(len(lines))
    if not part.pattern:
        return "".join(lines[span.start : span.stop])
    search = _compiled(part.pattern).search
    wanted: list[int] = []
    end = 0
    for number in span:
        if search(lines[number].rstrip("\r\n")):
            start, end = max(number - part.context, end), number + part.context + 1
            wanted += range(start, min(end, len(lines)))
    return "".join(f"{n + 1}: {lines[n].rstrip(chr(10))}\n" for n in wanted)


def _span(given: str, count: int) -> range:
    found = re.fullmatch(r"(\d{1,12})(-(\d{0,12}))?", given)
    first = int(found[1]) if found else 0
    last = (int(found[3]) if found[3] else max(count, first)) if found and found[2] else first
    if not 1 <= first <= last:
        raise BadInput(f"Lines are A-B, A- or A, with 1 <= A <= B; got {given!r}.")
    if first > count:
        raise BadInput(f"There is no line {first}: the original has {count:,}.")
    return range(first - 1, min(last, count))


def _compiled(pattern: str) -> Any:
    import re2  # It takes linear time, whatever the pattern.

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except (re2.error, UnicodeError) as error:
        raise BadInput(f"{pattern!r} is not a regular expression in RE2's syntax.") from error


def _at_path(content: str, path: str) -> str:
    steps = path.removeprefix("$")
    if re.sub(_STEP, "", steps) not in ("", "."):
        raise BadInput(f'{path!r} is not a JSON path such as $.items[3].name, [0:10] or ["a.b"].')
    try:
        value = structured.parse(content)
    except ValueError as error:
        raise BadInput(f"The original is not JSON ({error}). Use lines or a pattern.") from error
    for step in re.finditer(_STEP, steps):
        name, index, start, stop, double, single = step.groups()
        key = next((each for each in (name, double, single) if each is not None), None)
        if isinstance(value, dict) and key in value:
            value = value[key]
        elif isinstance(value, list) and index and -len(value) <= int(index) < len(value):
            value = value[int(index)]
        elif isinstance(value, list) and start is not None:
            value = value[int(start) if start else None : int(stop) if stop else None]
        else:
            raise BadInput(f"The JSON has nothing at ${steps[: step.end()]}.")
    return structured.write(value) + "\n"
