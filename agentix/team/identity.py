"""Which server, which project and which machine."""

import getpass
import re
import secrets
import socket

from agentix import git
from agentix.errors import BadInput
from agentix.project import Project

URL_VARIABLE = "AGENTIX_DATABASE_URL"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def connection(url: str) -> dict[str, str]:
    """libpq's parameters. No message quotes the URL, as any part of it may be the password."""
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    try:
        given = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    except ProgrammingError:
        given = {}
    hosts, ports = given.get("host", "").split(","), given.get("port", "")
    # An unescaped `@` or `/` in a password moves the rest of it into these.
    misread = "@" in "".join([*hosts, given.get("dbname", "")]) or not re.fullmatch(
        r"[\d,]*", ports
    )
    if misread or not given.get("dbname") or not url.startswith(("postgres://", "postgresql://")):
        raise BadInput(
            "That is not a URL like postgresql://USER:PASSWORD@HOST:PORT/DATABASE. "
            "In a password, write @ as %40, / as %2F and % as %25."
        )
    if "hostaddr" in given or not all(h in ("", *_LOOPBACK) or h[0] == "/" for h in hosts):
        given.setdefault("sslmode", "require")  # libpq would fall back to plain text.
    return given


def project_id(project: Project, given: str | None) -> str:
    """By default from the first commit, which every clone has."""
    if given is not None:
        if not re.fullmatch(r"[a-z0-9_]{1,40}", given):
            raise BadInput("A project's id is up to 40 lower-case letters, digits and `_`.")
        return given
    shallow = git.run(project.root, "rev-parse", "--is-shallow-repository").strip() == b"true"
    listing = ("rev-list", "--first-parent", "--max-parents=0", "--ignore-missing", "HEAD", "--")
    first = git.run(project.root, *listing).decode()
    if shallow or not first:
        raise BadInput(
            "This clone does not have the project's first commit, which names it. "
            "Pass --project with the id that `agentix team status` shows in another clone."
        )
    return first[:16]


def new_machine() -> str:
    """Who and where. It goes into names of worktrees, so it has no character with a meaning."""
    person, host = getpass.getuser(), socket.gethostname().partition(".")[0]
    words = (re.sub(r"[^a-z0-9]+", "-", word.lower())[:24] for word in (person, host))
    return f"{'@'.join(words)}.{secrets.token_hex(4)}"
