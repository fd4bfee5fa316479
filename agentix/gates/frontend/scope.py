"""Which changes and projects the front-end gates apply to. Every commit asks, so it is cheap."""

from agentix import files, git
from agentix.checks.paths import is_test
from agentix.code import web
from agentix.gates import kinds
from agentix.gates.change import FileChange
from agentix.gates.gate import Case

SCRIPTS = (*web.JSX, ".ts", ".mjs")
DIALOGS = ("alert", "confirm", "prompt")


def changed(case: Case, endings: tuple[str, ...]) -> list[FileChange]:
    return [file for file in case.change if file.path.endswith(endings) and is_product(file.path)]


def is_product(path: str) -> bool:
    return not (is_test(path) or kinds.is_generated(path) or ".stories." in path)


def lines_with(
    case: Case, words: tuple[str, ...], endings: tuple[str, ...]
) -> list[tuple[str, str]]:
    """The product's lines that hold one of the words, in any case, each after its file's path."""
    # Git would walk every folder to find new files, which the change already holds.
    asked = ("grep", "--threads=1", "-z", "-I", "-i", "-F", *(f"-e{word}" for word in words))
    globs = (f"*{ending}" for ending in endings)
    output = git.run(case.workspace.project.root, *asked, "--", *globs, accept=(0, 1))
    lines = [line.partition("\0")[::2] for line in output.decode(errors="replace").split("\n")]
    for file in changed(case, endings):
        if file.old is None:
            lines += [(file.path, line) for line in file.added.values()]
    kept = set(filter(is_product, {path for path, _ in lines}))
    return [line for line in lines if line[0] in kept]


def is_touched(case: Case) -> bool:
    return any(
        file.path.endswith(web.STYLES)
        or web.has_markup(file.path, file.old_text + file.new_text)
        or any(f"{name}(" in file.new_text for name in DIALOGS)
        for file in changed(case, (*web.HTML, *web.STYLES, *SCRIPTS))
    )


def has_visits(case: Case) -> bool:
    settings = case.workspace.settings.frontend
    # Screenshots keep the gate listed, or deleting the last page would silence it.
    return bool(
        settings.pages or settings.flows or files.names(case.workspace.project.path("screens"))
    )
