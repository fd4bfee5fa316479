"""Registering the MCP server once, in the user's own settings, for every project."""

import os
from collections.abc import Sequence

from agentix import files
from agentix.install import edits, hosts, servers
from agentix.install.journal import Change, Journal, locked


def register(names: Sequence[str], *, dry_run: bool = False) -> list[Change]:
    if dry_run:
        return [_journal().apply(edits.for_user(name), dry_run=True) for name in names]
    with locked(_folder()):
        journal = _journal()
        return [journal.apply(edits.for_user(name)) for name in names]


def unregister() -> list[Change]:
    with locked(_folder()):
        journal = _journal()
        return [journal.undo(edits.for_user(name)) for name in reversed(hosts.WIRING)]


def registered() -> list[str]:
    """The hosts that `register` was run for. Other hosts' user settings are not opened."""
    journal = _journal()
    return [name for name in hosts.WIRING if journal.knows(edits.for_user(name))]


def server(name: str) -> list[str]:
    return servers.registered(name, (files.read(hosts.user_mcp_path(name)) or b"").decode())


def _journal() -> Journal:
    return Journal(_folder(), shown=str)


def _folder() -> str:
    base = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return os.path.join(base, "agentix")
