"""Other copies of the project's code that a check would load in place of this worktree's.

An environment is often shared with the main checkout, or holds a build from before an edit.
"""

import glob
import json
import os
import re
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlparse

from agentix import files, git
from agentix.code.folders import Folder
from agentix.code.languages.python_tests import MANIFESTS, SETTINGS
from agentix.code.layout import join, parent, upwards
from agentix.gates import kinds

_BY_PATH = r"(?<![^\s'\"=])([^\s'\"=]+)/(?:bin|Scripts)/(?:python|pytest|activate)"
_BY_NAME = r"(?:^|[;&|])\s*(?:\w+=[^\s;&|]* +)*(?:(python[\d.]*|pytest)|make|sh|bash)\b"


class Copy(NamedTuple):
    source: str  # The folder from which the worktree's own would be imported.
    place: str


class Installs:
    def __init__(self, root: str) -> None:
        self._root = root
        self._found: dict[str, list[Copy]] = {}

    def python_path(self, command: str, folder: str) -> list[str]:
        """What must come first on `PYTHONPATH` for the command to test this worktree."""
        sources = {copy.source for copy in self._copies(command, folder)}
        return [os.path.join(self._root, source).rstrip("/") for source in sorted(sources)]

    def python_doubt(self, command: str, folder: str) -> str:
        """For a command that ran as it stands."""
        copies = self._copies(command, folder)
        settings = Folder(self._root, folder).text(*SETTINGS) if copies else ""
        if "PYTHONPATH=" in command or re.search(r"(?m)^pythonpath *=", settings):
            return ""
        starts_here = re.search(r"python[\d.]* +(?:-m|manage\.py)", command)
        places = (copy.place for copy in copies if not (starts_here and copy.source == folder))
        return next((f"it may have imported {place}, another copy" for place in places), "")

    @cached_property
    def node_doubt(self) -> str:
        """Node looks upwards, and so finds a workspace's links in the checkout around this one."""
        for manifest in (path for path in self._listed if path.endswith("/package.json")):
            text = Folder(self._root).text(manifest)
            named = re.search(r'"name"\s*:\s*"([^"]+)"', text)
            above = upwards(join(self._root, parent(manifest))) if named else ()
            links = (f"{each}/node_modules/{named[1]}" for each in above if named)
            place = os.path.realpath(next(filter(os.path.islink, links), self._root))
            if place.endswith(f"/{parent(manifest)}") and not place.startswith(f"{self._root}/"):
                other = place.removesuffix(f"/{parent(manifest)}")
                return f"its packages lead to {other}, another copy; install the dependencies here"
        return ""

    def _copies(self, command: str, folder: str) -> list[Copy]:
        """Those that differ from the worktree's own."""
        prefix = _environment(command, os.path.join(self._root, folder))
        if prefix not in self._found:
            self._found[prefix] = [
                Copy(source, theirs)
                for place in (_import_places(prefix) if prefix else ())
                for source, name in self._packages
                if os.path.exists(theirs := os.path.join(place, name))
                and _differ(Path(self._root, source, name), Path(theirs))
            ]
        return self._found[prefix]

    @cached_property
    def _packages(self) -> list[tuple[str, str]]:
        """Each package or module that an install would hold: a folder, and its path there."""
        homes = {parent(p) for p in self._listed if p.rpartition("/")[2] in MANIFESTS}
        sources = homes | {join(home, name) for home in homes for name in ("src", "lib")}
        marked = {parent(path) for path in self._listed if path.endswith("/__init__.py")}
        tops = [f"{each}/" for each in marked if marked.isdisjoint(upwards(parent(each)))]
        tops += [p for p in self._listed if p.endswith(".py") and parent(p) in sources - marked]
        found = []
        for top in sorted(top.rstrip("/") for top in tops if not kinds.is_sample(top)):
            source = next((each for each in upwards(parent(top)) if each in sources), None)
            if source is not None and top.rpartition("/")[2] not in MANIFESTS:
                found.append((source, top[len(source) :].lstrip("/")))
        return found

    @cached_property
    def _listed(self) -> list[str]:
        return git.listed_files(self._root)


def _environment(command: str, folder: str) -> str:
    """The prefix of the Python that it runs. Empty where a tool such as uv or tox provides one."""
    if named := re.search(_BY_PATH, command):
        return os.path.normpath(os.path.join(folder, os.path.expanduser(named[1])))
    bare = re.search(_BY_NAME, command)
    program = shutil.which(bare[1] or "python3") if bare else None
    return os.path.dirname(os.path.dirname(program or ""))


def _import_places(prefix: str) -> Iterator[str]:
    yield from filter(os.path.isabs, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    for pattern in ("lib/python*/*-packages", "Lib/site-packages"):
        for site in glob.glob(f"{glob.escape(prefix)}/{pattern}"):
            yield site
            for record in glob.glob(f"{glob.escape(site)}/*.dist-info/direct_url.json"):
                origin = json.loads(files.read(record) or b"{}")  # PEP 610.
                if origin.get("dir_info", {}).get("editable"):
                    home = unquote(urlparse(origin["url"]).path)
                    yield from (home, f"{home}/src", f"{home}/lib")


def _differ(ours: Path, theirs: Path) -> bool:
    if not ours.exists() or ours.samefile(theirs):
        return not ours.exists()
    names = {each.relative_to(top) for top in (ours, theirs) for each in top.rglob("*.py")}
    pairs = [(ours / name, theirs / name) for name in names] or [(ours, theirs)]
    return any(files.read(str(one)) != files.read(str(other)) for one, other in pairs)
