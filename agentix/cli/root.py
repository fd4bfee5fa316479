"""The list of commands. A command's module is imported only when it runs."""

from importlib import import_module
from typing import TYPE_CHECKING

import click

from agentix import __version__
from agentix.cli.examples import with_examples

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

# Each section's commands, as `name: (module, summary)`.
SECTIONS = {
    "Every day": {
        "init": ("setup", "Set agentix up in this repository."),
        "status": ("health", "Show what is stored, what waits and what is wrong."),
        "recall": ("recall", "Search what has been learned."),
        "remember": ("memory", "Add a decision, rule or note."),
        "verify": ("verify", "Run the checks and gates that a change needs."),
        "resume": ("resume", "Show where the last conversation left off."),
        "dashboard": ("dashboard", "Serve the dashboard on this machine."),
        "demo": ("demo", "Watch the whole pipeline run in a scratch repository."),
    },
    "Memory": {
        "memory": ("memory", "List, trace and review knowledge."),
        "why": ("why", "Show what is known about a file or a symbol."),
        "purge": ("purge", "Erase a node and its source text for good."),
        "brief": ("brief", "Show what an agent would be told about a task."),
        "stats": ("stats", "Show what was recalled and what it achieved."),
        "import": ("transfer", "Bring in history, transcripts, notes or other tools' memory."),
        "export": ("transfer", "Write memory as JSON Lines or Markdown."),
        "capture": ("capture", "Take in activities from JSON Lines."),
    },
    "Code and output": {
        "code": ("code", "Ask what is here, what depends on it and what tests it."),
        "run": ("running", "Run a command, keep its output and print it compactly."),
        "compact": ("compact", "Shrink an output and keep the original."),
        "recover": ("compact", "Get the original of a compacted output back."),
    },
    "Guard rails": {
        "guard": ("guard", "Judge a command, and manage the project's policies."),
        "approve": ("guard", "Let one stopped command through, once."),
        "gate": ("gate", "Run one gate."),
        "contracts": ("contracts", "List the tests that must keep passing."),
        "ledger": ("ledger", "List every verdict."),
        "baseline": ("baseline", "Review and accept screenshots of the front end."),
    },
    "Tasks": {
        "effort": ("effort", "Rate a task's difficulty and risk."),
        "cycle": ("cycle", "Follow, review and close an `aa:` task."),
        "task": ("task", "Share a board of tasks between agents."),
        "restore-point": ("restore_point", "Save the working tree, and go back to it."),
    },
    "Operate": {
        "queue": ("queue", "Inspect and control the job queue."),
        "worker": ("worker", "Run, start and stop the service."),
        "watch": ("worker", "Watch files and queue re-indexing, in the foreground."),
        "hosts": ("hosts", "Show what is captured and enforced on each host."),
        "mcp": ("mcp", "Serve memory to a host over MCP."),
        "off": ("switch", "Stop capturing in this project."),
        "on": ("switch", "Capture again."),
        "doctor": ("health", "Check each part for real, and mend what can be mended."),
        "update": ("health", "Migrate the store and refresh the hooks after an upgrade."),
        "db": ("health", "Back up and restore the store."),
        "team": ("team", "Share memory through PostgreSQL."),
        "uninstall": ("setup", "Undo what `init` changed. Memory stays."),
    },
}
_MODULES = {name: entry[0] for section in SECTIONS.values() for name, entry in section.items()}


class _Root(click.Group):
    """`commands` holds stand-ins with only a summary, for completion and "Did you mean"."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = import_module(f"agentix.cli.{_MODULES[cmd_name]}")
        commands = (each for each in vars(module).values() if isinstance(each, click.Command))
        return with_examples(next(each for each in commands if each.name == cmd_name), cmd_name)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        if incomplete.startswith("-"):
            return super().shell_complete(ctx, incomplete)
        stand_ins = click.Group(commands=self.commands)
        return stand_ins.shell_complete(click.Context(stand_ins), incomplete)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(n.ljust(width), text) for n, (_, text) in section.items()])


@click.group(
    cls=_Root,
    commands=[
        click.Command(name, short_help=summary)
        for section in SECTIONS.values()
        for name, (_, summary) in section.items()
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="`agentix COMMAND --help` has a command's options and an example.",
)
@click.version_option(__version__, message="agentix %(version)s")
def agentix() -> None:
    """Local memory and guard rails for AI coding agents.

    Every command takes --json. Exit codes: 0 done, 1 a negative verdict or a refusal, 2 a wrong
    call or bad input, 3 a fault.
    """
