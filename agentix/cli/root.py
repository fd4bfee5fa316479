"""The list of commands. A command's module is imported only when it runs."""

from importlib import import_module

import click

from agentix import __version__

# Each section's commands, as `name: (module, summary)`.
SECTIONS = {
    "Set up": {
        "init": ("setup", "Set agentix up in this repository."),
        "status": ("health", "Show what is stored, what waits and what is wrong."),
        "demo": ("setup", "Watch the whole pipeline run in a scratch repository."),
        "uninstall": ("setup", "Remove the hooks. Memory stays."),
    },
    "Memory": {
        "recall": ("recall", "Search what has been learned."),
        "remember": ("memory", "Add a decision, rule or note."),
        "memory": ("memory", "List knowledge and trace it to its evidence."),
        "capture": ("capture", "Take in activities from JSON Lines."),
    },
    "Code": {
        "code": ("code", "Query the code index."),
        "watch": ("worker", "Watch files and queue re-indexing, in the foreground."),
    },
    "Operate": {
        "queue": ("queue", "Inspect and control the job queue."),
        "worker": ("worker", "Run, start and stop the service."),
        "doctor": ("health", "Check each part for real, and mend what can be mended."),
        "update": ("health", "Migrate the store and refresh the hooks after an upgrade."),
        "db": ("health", "Back up and restore the store."),
    },
}
_COMMANDS = {name: entry for section in SECTIONS.values() for name, entry in section.items()}


class _Root(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = import_module(f"agentix.cli.{_COMMANDS[cmd_name][0]}")
        commands = (each for each in vars(module).values() if isinstance(each, click.Command))
        return next(command for command in commands if command.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name, summary) for name, (_, summary) in section.items()])


@click.group(cls=_Root, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="agentix %(version)s")
def agentix() -> None:
    """Local memory and guard rails for AI coding agents.

    Every command takes --json. Exit codes: 0 done, 1 a negative verdict or a refusal, 2 a wrong
    call or bad input, 3 a fault.
    """
