"""Going back to a point.

A rescue point is on disk before anything changes, and each file is replaced in one step. So
wherever this is killed, every file is whole and either point can be applied.
"""

import contextlib
import os
import stat
from collections.abc import Iterator
from typing import NamedTuple

from agentix import files, git
from agentix.capture.snapshot import blob_id
from agentix.errors import AgentixError, Refused
from agentix.work.leases import tenures
from agentix.work.restore import plan as plans
from agentix.work.restore import points
from agentix.work.restore.capture import look, parents
from agentix.work.restore.plan import Excepted, Plan, Wanted
from agentix.work.restore.vault import Vault
from agentix.workspace import Workspace

_FILES_PER_READ = 64


class Applied(NamedTuple):
    id: str
    rescue: str  # The point that undoes this.
    written: int
    deleted: int
    cannot_restore: list[Excepted]
    verified: bool


def apply(workspace: Workspace, id: str, expect: str, *, token: int | None = None) -> Applied:
    """`expect` is the preview's `current_hash`. `token` is that of the caller's own leases."""
    vault = Vault(workspace.project)
    points.get(workspace, id)
    with _alone(vault):
        plan = plans.make(workspace, vault, id)
        if plan.now.hash != expect:
            raise Refused(
                "The working tree is not the one that was previewed. Nothing has changed. "
                f"Run `agentix restore-point preview {id}` again."
            )
        tenures.refuse_if_leased(workspace.store, [*plan.write, *plan.delete], unless=token)
        label = f"before going back to {plan.point.id}"
        rescue = points.save(workspace, vault, plan.now, label, points.Kind.RESCUE)
        if not os.path.exists(marker := vault.own("applying")):  # The first one has it all.
            files.replace(marker, rescue.id.encode(), durable=True)
        try:
            _carry_out(vault, plan)
            _verify(vault.project.root, plan)
        except (OSError, AgentixError) as error:
            raise AgentixError(
                f"Going back stopped part of the way: {error}. The restore point {rescue.id} has "
                "the files as they were. Preview and apply either point."
            ) from error
        files.remove(marker)
    return Applied(plan.point.id, rescue.id, len(plan.write), len(plan.delete), plan.lost, True)


@contextlib.contextmanager
def _alone(vault: Vault) -> Iterator[None]:
    from filelock import FileLock, Timeout

    try:
        with FileLock(vault.own("lock"), timeout=0, mode=0o600):
            yield
    except Timeout as error:
        raise Refused("Another restore point is being applied in this worktree.") from error


def _carry_out(vault: Vault, plan: Plan) -> None:
    root = vault.project.root
    for path in plan.delete:
        _require_as_rescued(root, path, plan)
        files.remove(f"{root}/{path}")
    emptied = {folder for path in plan.delete for folder in parents(path)} - plan.folders.keys()
    for folder in sorted(emptied, reverse=True):
        if not os.listdir(f"{root}/{folder}"):
            os.rmdir(f"{root}/{folder}")
    paths, made = list(plan.write), []
    for start in range(0, len(paths), _FILES_PER_READ):
        some = paths[start : start + _FILES_PER_READ]
        blobs = git.read_blobs(
            root, {plan.write[path].blob for path in some}, env=vault.environment()
        )
        for path in some:
            wanted = plan.write[path]
            if wanted.blob not in blobs:
                raise AgentixError(f"the point has lost its copy of {path}")
            for folder in (each for each in parents(path) if not look(f"{root}/{each}")):
                os.mkdir(f"{root}/{folder}", plan.folders[folder] | 0o700)
                made.append(folder)
            _require_as_rescued(root, path, plan)
            _put(f"{root}/{path}", blobs[wanted.blob], wanted.mode)
    for folder in sorted({*plan.chmod, *made}, reverse=True):
        os.chmod(f"{root}/{folder}", plan.folders[folder])


def _require_as_rescued(root: str, path: str, plan: Plan) -> None:
    """An edit that came after the rescue point is in no point, and must not be overwritten."""
    if _version(look(f"{root}/{path}")) != _version(plan.now.stats.get(path)):
        raise AgentixError(f"{path} was changed meanwhile")


def _version(info: os.stat_result | None) -> tuple[int, ...]:
    if info is None or stat.S_ISDIR(info.st_mode):
        return ()
    return info.st_ino, info.st_size, info.st_mtime_ns


def _put(path: str, content: bytes, mode: int | None) -> None:
    if not os.path.islink(path):
        for folder, _, _ in os.walk(path, topdown=False):  # Empty ones, where the file belongs.
            os.rmdir(folder)
    # Its name is short, as the file's own may be as long as a name can be.
    partial = os.path.join(os.path.dirname(path), f".agentix-{os.urandom(4).hex()}")
    try:
        if mode is None:
            os.symlink(os.fsdecode(content), partial)
        else:
            with open(partial, "xb", opener=lambda name, how: os.open(name, how, 0o600)) as file:
                file.write(content)
            os.chmod(partial, mode)
        os.replace(partial, path)
    finally:
        files.remove(partial)


def _verify(root: str, plan: Plan) -> None:
    wrong = [path for path, wanted in plan.write.items() if _found(f"{root}/{path}") != wanted]
    # A path below a folder that has become a link would be looked for through that link.
    checked = (path for path in plan.delete if plan.write.keys().isdisjoint(parents(path)))
    if wrong := wrong + [path for path in checked if _found(f"{root}/{path}")]:
        raise AgentixError(f"{len(wrong)} files are not as they should be, such as {wrong[0]}")


def _found(path: str) -> Wanted | None:
    if (info := look(path)) is None or stat.S_ISDIR(info.st_mode):
        return None
    if stat.S_ISLNK(info.st_mode):
        return Wanted(blob_id(os.fsencode(os.readlink(path))), None)
    return Wanted(blob_id(files.read(path) or b""), stat.S_IMODE(info.st_mode))
