"""The team that this clone has joined, remembered in a file that only its user can read."""

import json
from typing import NamedTuple

from agentix import files
from agentix.project import TEAM_FILE, Project


class Membership(NamedTuple):
    connection: dict[str, str]  # libpq's parameters, the password among them.
    project: str
    machine: str
    share_activity: bool = False

    @property
    def schema(self) -> str:
        return f"agentix_{self.project}"

    @property
    def address(self) -> str:
        """The server, fit to be shown."""
        host, port = self.connection.get("host", "localhost"), self.connection.get("port", "5432")
        return f"{host}:{port}/{self.connection.get('dbname', '')}"

    def __repr__(self) -> str:
        return f"<{self.machine} in {self.project} at {self.address}>"


def find(project: Project) -> Membership | None:
    content = files.read(project.path(TEAM_FILE))
    return None if content is None else Membership(**json.loads(content))


def remember(project: Project, membership: Membership) -> None:
    files.replace(project.path(TEAM_FILE), json.dumps(membership._asdict()).encode(), durable=True)


def forget(project: Project) -> None:
    files.remove(project.path(TEAM_FILE))
