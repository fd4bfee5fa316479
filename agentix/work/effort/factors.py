"""What raises a tier, as far as a task's words and the names of its files tell."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentix.code import file_roles
from agentix.work.effort import signs
from agentix.work.tier import Tier

_SWEEPING = (
    r"(?i)\b(?:re-?(?:write|design|architect)\w*|architecture|overhaul|dead ?locks?"
    r"|race conditions?|concurren\w+|thread[- ]safe\w*|distributed|breaking changes?"
    r"|across the (?:whole |entire )?(?:code ?base|project|repo\w*))\b"
)
_SIZEABLE = (
    r"(?i)\b(?:refactor\w*|implement\w*|integrat\w+|optimi[sz]\w+|upgrad\w+|deprecat\w+"
    r"|investigat\w+|new (?:feature|endpoint|command|module)|add support|leaks?|flaky)\b"
)
_SEVERAL_FILES, _MANY_FILES = 3, 10
_SEVERAL_DEMANDS, _MANY_DEMANDS = 3, 7
_LONG_TASK_WORDS = 120


class Factor(NamedTuple):
    tier: Tier
    reason: str


def is_prose(path: str) -> bool:
    """Workflows and agentix's settings mean nothing to tests, but they do run."""
    return file_roles.is_document(path) and not path.endswith((".yml", ".yaml", ".toml", ".sh"))


def only_prose(paths: Sequence[str]) -> bool:
    return bool(paths) and all(map(is_prose, paths))


def difficulty(task: str, paths: Sequence[str]) -> Iterator[Factor]:
    if only_prose(paths):
        return
    for tier, pattern in ((Tier.HIGH, _SWEEPING), (Tier.MEDIUM, _SIZEABLE)):
        if found := re.search(pattern, task):
            yield Factor(tier, f'the task says "{found[0]}"')
    if (count := sum(not is_prose(path) for path in paths)) >= _SEVERAL_FILES:
        yield Factor(Tier.HIGH if count >= _MANY_FILES else Tier.MEDIUM, f"it spans {count} files")
    if (count := len(re.findall(r"(?m)^[ \t]*(?:[-*]|\d+[.)]) ", task))) >= _SEVERAL_DEMANDS:
        tier = Tier.HIGH if count >= _MANY_DEMANDS else Tier.MEDIUM
        yield Factor(tier, f"it lists {count} demands")
    if (count := len(task.split())) >= _LONG_TASK_WORDS:
        yield Factor(Tier.MEDIUM, f"it takes {count} words to say")


def of_sign(sign: signs.Sign, where: str, *, decisive: bool = True) -> Factor:
    if sign.sure and decisive:
        return Factor(Tier.HIGH, f'{where} touches {sign.topic} ("{sign.words}")')
    return Factor(Tier.MEDIUM, f'{where} may touch {sign.topic} ("{sign.words}")')
