"""The MCP server's entry in a host's settings, which are JSON, or TOML for Codex."""

import json
import sys
import tomllib
from typing import Any

from agentix.install import jsontext
from agentix.install.hosts import WIRING

NAME = "agentix"
_PRIVATE_ARGUMENTS = ["-P", "-m", "agentix", "mcp"]
_PORTABLE = ["agentix", "mcp"]


def words(host: str, *, portable: bool) -> list[str]:
    """`portable` is for a committed file, which must not name this machine's paths."""
    # Cursor does not say in which folder it starts a server.
    where = ["--project", "${workspaceFolder}"] if host == "cursor" else []
    return [*(_PORTABLE if portable else [sys.executable, *_PRIVATE_ARGUMENTS]), *where]


def is_ours(key: str | None, entry: dict[str, Any], *, portable: bool) -> bool:
    found = _words_of(entry) if key == NAME else []
    return found[1:5] == _PRIVATE_ARGUMENTS or (portable and found[:2] == _PORTABLE)


def registered(host: str, text: str) -> list[str]:
    """The command of the server of that name, if the settings have one."""
    document = tomllib.loads(text) if host == "codex" else jsontext.load(text.strip() or "{}")
    servers = document.get(WIRING[host].mcp_section, {})
    if not isinstance(servers, dict):
        raise ValueError(f"{WIRING[host].mcp_section} is not a table of servers")
    return _words_of(entry) if isinstance(entry := servers.get(NAME), dict) else []


def add(host: str, text: str, *, portable: bool, for_user: bool = False) -> str:
    """An entry that the user wrote, and one of ours that is current, stay as they are."""
    program, *arguments = command = words(host, portable=portable)
    if registered(host, text) not in ([], command):
        text = remove(host, text, portable=False)
    if host == "codex":
        return _add_table(text, program, arguments)
    entry: dict[str, Any] = {"command": program, "args": arguments}
    if host == "opencode":
        entry = {"type": "local", "command": command}
    elif host == "copilot" and for_user:
        entry = {"type": "local", **entry, "tools": ["*"]}
    return jsontext.put(text, (WIRING[host].mcp_section, NAME), entry)


def remove(host: str, text: str, *, portable: bool) -> str:
    if host != "codex":
        return jsontext.remove(text, lambda key, entry: is_ours(key, entry, portable=portable))
    if not is_ours(NAME, {"command": registered(host, text)}, portable=portable):
        return text
    import tomlkit

    document = tomlkit.parse(text)
    servers: Any = document[WIRING[host].mcp_section]
    # Comments at a table's end are about what follows it, so they go back where the table was.
    lines = servers[NAME].as_string().splitlines(keepends=True)
    comments = "".join(line for line in lines if line.lstrip().startswith("#"))
    del servers[NAME]
    rest = tomlkit.dumps(document)
    position = next(
        (i for i, (a, b) in enumerate(zip(text, rest, strict=False)) if a != b), len(rest)
    )
    position = rest.rfind("\n", 0, position) + 1
    return rest[:position] + comments + rest[position:]


def _add_table(text: str, program: str, arguments: list[str]) -> str:
    if NAME in tomllib.loads(text).get(WIRING["codex"].mcp_section, {}):
        return text
    lines = [
        *([""] * (bool(text) + (bool(text) and not text.endswith("\n")))),
        f"[{WIRING['codex'].mcp_section}.{NAME}]",
        f"command = {json.dumps(program, ensure_ascii=False)}",
        f"args = {json.dumps(arguments)}",
        "",
    ]
    text += ("\r\n" if "\r\n" in text else "\n").join(lines)
    tomllib.loads(text)  # An inline table of servers cannot be extended in this way.
    return text


def _words_of(entry: dict[str, Any]) -> list[str]:
    command, arguments = entry.get("command"), entry.get("args")
    if isinstance(command, list):
        return list(map(str, command))
    return [str(command), *map(str, arguments if isinstance(arguments, list) else ())]
