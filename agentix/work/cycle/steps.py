"""What the agent is told to do: only the steps that its task needs."""

from collections.abc import Sequence

from agentix.work.cycle.model import AREAS, LENSES, MAX_LESSONS, MAX_REPAIRS, Cycle, Mode
from agentix.work.tier import Tier

HELP = (
    "agentix: nothing was opened. Tell the user the forms: `aa: TASK`, `aa: explore QUESTION`, "
    "`aa: --dry-run TASK`, `aa: sprint A; B`, `aa: continue`, `aa: stop`, `audit: SCOPE`."
)
_REFUSED = "This turn is read-only: the guard refuses writes."
_SAME_TOOL = "The agentix MCP tool `cycle` does the same as `agentix cycle`."


def of(cycle: Cycle) -> str:
    lines = {
        Mode.TASK: _task,
        Mode.EXPLORE: _explore,
        Mode.DRY_RUN: _dry_run,
        Mode.SPRINT: _sprint,
        Mode.AUDIT: _audit,
    }[cycle.mode](cycle)
    return "\n".join(lines)


def review_command(cycle: Cycle, lens: str = "LENS") -> str:
    return f'`agentix cycle review {lens} "FINDINGS" --id {cycle.id}`'


def lens_lines(lenses: Sequence[str]) -> list[str]:
    return [f"   - {lens}: {LENSES[lens]}" for lens in lenses]


def _tier(cycle: Cycle) -> str:
    return f"{cycle.tier} ({'; '.join(cycle.reasons)})"


def _task(cycle: Cycle) -> list[str]:
    steps = ["Build it, with the smallest change that does the job."]
    steps.append("Verify: run `agentix verify`, unless only documents changed.")
    if cycle.tier is not Tier.LOW:
        steps = [
            "Analyse: read the code and its callers (`agentix code impact PATH`), and say what "
            "done means.",
            "Check your plan against memory: the brief, and `agentix why PATH` for each file.",
            "Build it, with a test for what is new.",
            steps[1],
            "\n".join(
                [
                    "Review the final diff, mend what you find, then report with "
                    f"{review_command(cycle)}. An edit afterwards voids a review.",
                    *lens_lines(cycle.lenses),
                ]
            ),
            f"Record at most {MAX_LESSONS} lessons, if any will matter later: "
            f'`agentix cycle lesson "TEXT" --id {cycle.id}`.',
        ]
    steps.append(f"Close: `agentix cycle close --id {cycle.id}`, and give the user the receipt.")
    undo = f"Restore point {cycle.restore_point} holds the files as they were."
    if not cycle.restore_point:  # A large project's first one takes longer than a hook may.
        undo = "No restore point could be made: run `agentix restore-point create` before you edit."
    return [
        f"agentix opened task {cycle.id}, tier {_tier(cycle)}.",
        *(f"{number}. {step}" for number, step in enumerate(steps, 1)),
        f"Only the gates close it. You have {MAX_REPAIRS} repairs. {undo} {_SAME_TOOL}",
    ]


def _explore(_: Cycle) -> list[str]:
    return [
        f"agentix: explore. {_REFUSED}",
        "Read and search (`agentix recall WORDS`, `agentix why PATH`, `agentix code impact PATH`). "
        "Answer with what you found, the options and their risks.",
    ]


def _dry_run(cycle: Cycle) -> list[str]:
    return [
        f"agentix: dry run, tier {_tier(cycle)}. {_REFUSED}",
        "Read the code, then show the diff that you would make, the tests that it affects "
        "(`agentix code affected PATH`) and what could break.",
    ]


def _sprint(cycle: Cycle) -> list[str]:
    what = f"{len(cycle.plan)} chained tasks" if cycle.plan else "the ready tasks"
    return [
        f"agentix opened a sprint of {what} on the board {cycle.sprint}.",
        f"Run `agentix cycle next --id {cycle.id}` for the first task and its steps. "
        f"Closing each one gives the next. {_SAME_TOOL}",
    ]


def _audit(cycle: Cycle) -> list[str]:
    return [
        f"agentix opened audit {cycle.id}. {_REFUSED}",
        "Set one read-only reviewer on each area: subagents if you have them, else yourself.",
        *(f"- {area}: {AREAS[area]}" for area in cycle.plan),
        "A finding has a severity (high, medium, low), `path:line` and its evidence. Where an area "
        "does not apply or could not be checked, say so.",
        f"Report each with {review_command(cycle, 'AREA')}, then run `agentix cycle close --id "
        f"{cycle.id}` and give the user that one report. {_SAME_TOOL}",
    ]
