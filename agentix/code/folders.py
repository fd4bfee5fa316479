"""A folder of the project as it is on disk, with what git ignores: its manifests and its tools."""

import json
import os
from collections.abc import Callable, Iterator

from agentix import files
from agentix.code.layout import upwards
from agentix.errors import BadInput

_ENVIRONMENTS = (".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts")

# Whether the tests in a place, which lies in the inner package, are run from the outer one.
Covers = Callable[["Folder", "Folder", str], bool]


class Folder:
    """It and the folders reached from it read a file once, so it serves one question."""

    def __init__(self, root: str, path: str = "", texts: dict[str, str] | None = None) -> None:
        self.root, self.path, self._texts = root, path, {} if texts is None else texts

    def at(self, path: str) -> "Folder":
        """Another folder, by its path from the root."""
        return Folder(self.root, path, self._texts)

    def has(self, *names: str) -> bool:
        return any(os.path.exists(os.path.join(self.root, self.path, name)) for name in names)

    def text(self, *names: str) -> str:
        paths = [f"{self.root}/{self.path}/{name}" for name in names]
        for path in (path for path in paths if path not in self._texts):
            self._texts[path] = (files.read(path) or b"").decode("utf-8-sig", "replace")
        return "\n".join(map(self._texts.__getitem__, paths))

    def upwards(self) -> Iterator["Folder"]:
        return map(self.at, upwards(self.path))

    def owner(self, manifests: tuple[str, ...], covers: Covers) -> "Folder":
        """The package from which the tests in this folder are run."""
        *nested, owner = self.upwards()
        for folder in reversed(nested):
            if folder.has(*manifests) and not covers(owner, folder, self.path):
                owner = folder
        return owner

    def inside(self, path: str) -> str:
        """A path from the root, as seen from here."""
        return path.removeprefix(f"{self.path}/")

    def scripts(self) -> dict[str, str]:
        try:
            package = json.loads(self.text("package.json") or "{}")
            return {name: str(script) for name, script in package.get("scripts", {}).items()}
        except (ValueError, AttributeError) as error:
            manifest = os.path.join(self.path, "package.json")
            raise BadInput(f"{manifest} cannot be read: {error}") from error

    def tool(self, name: str) -> str:
        """From the nearest Python environment in the project, or else from the PATH."""
        import shutil  # Hooks load this module to parse Python, and look for no tool.

        for place in (os.path.join(f.path, e) for f in self.upwards() for e in _ENVIRONMENTS):
            if shutil.which(name, path=os.path.join(self.root, place)):
                return os.path.relpath(f"/{place}/{name}", f"/{self.path}")
        return name if shutil.which(name) else ""
