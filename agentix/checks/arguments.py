"""Reading from a runner's arguments which tests it was asked for."""

from agentix.checks.result import Scope


def scope(arguments: tuple[str, ...], *, filters: str, values: str) -> Scope:
    """`filters` lists the options that leave tests out, and `values` those that take a value."""
    narrowing, valued = tuple(filters.split()), values.split()
    targets, found = [], []
    for before, word in zip(("", *arguments), arguments, strict=False):
        if word.startswith(narrowing) or (before in narrowing and before in valued):
            found.append(word)
        elif not word.startswith("-") and before not in valued and word != ".":
            targets.append(word.removeprefix("./").rstrip("/"))
    return Scope(tuple(targets), tuple(found))
