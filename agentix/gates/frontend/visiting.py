"""The browser's run in `verify`: visit each page and flow, and keep what was seen."""

import io
import json
import time
from hashlib import sha256
from importlib.util import find_spec
from typing import TYPE_CHECKING

from agentix import files
from agentix.activity import Snapshot
from agentix.gates.contracts.book import Book, Ended, Sighting, Tally
from agentix.gates.frontend import baselines
from agentix.gates.frontend.app import Missing, served
from agentix.gates.frontend.baselines import Report, Visited
from agentix.memory import holds
from agentix.memory.finding import Artifact
from agentix.workspace import Workspace

if TYPE_CHECKING:
    from agentix.gates.frontend.driving import Seen

_NOISE = 24  # Of 255 in a channel, as antialiasing differs.


def run(workspace: Workspace, present: Snapshot) -> None:
    settings, store, visits, missing = workspace.settings.frontend, workspace.store, [], ""
    if not (settings.pages or settings.flows):
        return
    try:
        if not (find_spec("playwright") and find_spec("PIL")):
            raise Missing("Playwright is missing. Install agentix with its `browser` extra.")
        from agentix.gates.frontend import driving

        with driving.launched(settings.port) as browser, served(workspace):
            for visit in (*settings.pages, *settings.flows):
                baseline = files.read(baselines.picture(workspace, visit.name, "baseline"))
                seen = driving.look(browser, settings.port, visit, workspace.redactor, baseline)
                visits.append(_kept(workspace, visit.name, seen, baseline))
    except Missing as error:
        missing = workspace.redactor.text(str(error))
    report = Report(present.subject, missing, visits)
    flows = {flow.name: f"agentix.toml::{flow.name}" for flow in settings.flows}
    sightings = [
        Sighting(id, "", Ended.FAILED if each.problems else Ended.PASSED, present.subject[:8])
        for each in visits
        if (id := flows.get(each.name))
    ]
    with store.transaction():
        id = holds.keep(store, Artifact("browser", json.dumps(report)))
        holds.hold(store, baselines.holder(workspace), evidence=[id])
        book = Book(store, workspace.project.worktree)
        book.apply(Tally(time.time(), present.subject, present.branch, True, sightings, {}))
        book.save()


def _kept(workspace: Workspace, name: str, seen: "Seen", baseline: bytes | None) -> Visited:
    workspace.project.folder("screens")
    pixels, drawn = _difference(baseline, seen.picture) if baseline and seen.picture else (0, b"")
    files.replace(baselines.picture(workspace, name, "result"), seen.picture)
    files.replace(baselines.picture(workspace, name, "difference"), drawn)
    redact = workspace.redactor.text
    controls = {redact(each): list(map(redact, said)) for each, said in seen.controls.items()}
    result, against = (
        sha256(each).hexdigest() if each else "" for each in (seen.picture, baseline)
    )
    problems = [" ".join(redact(each).split())[:300] for each in seen.problems]
    return Visited(name, problems, controls, result, against, pixels)


def _difference(baseline: bytes, result: bytes) -> tuple[int, bytes]:
    """How many pixels differ, and the result, faded, with those in red."""
    from PIL import Image, ImageChops

    pictures = [Image.open(io.BytesIO(each)).convert("RGB") for each in (baseline, result)]
    size = max(each.width for each in pictures), max(each.height for each in pictures)
    old, new = (each.crop((0, 0, *size)) for each in pictures)
    red, green, blue = ImageChops.difference(old, new).split()
    changed = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    changed = changed.point(lambda value: 255 * (value > _NOISE))
    drawn, output = Image.blend(new, Image.new("RGB", size, "white"), 0.7), io.BytesIO()
    drawn.paste("red", mask=changed)
    drawn.save(output, "PNG")
    return changed.histogram()[255], output.getvalue()
