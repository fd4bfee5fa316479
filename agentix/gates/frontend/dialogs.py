"""`alert`, `confirm` or `prompt` is called where the project has its own."""

import re
from collections.abc import Iterator

from agentix.code import web
from agentix.gates.change import FileChange
from agentix.gates.frontend import scope
from agentix.gates.gate import Case, Finding, Judgement, found

_CALL = r"(?<![\w$.#-])((?:window|globalThis|self)\.)?(alert|confirm|prompt)\((?!\w*\)\s*[{:])"
_NOT_CODE = r"""(?s)/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`"""
_VERBS = "(show|use|open|ask|custom|app|ui)"
_BOXES = "(Dialog|Modal|Box)"
_KINDS = {"alert": "(Alert|Toast)", "confirm": "Confirm(ation)?", "prompt": "Prompt"}
_DEFINES = "(function|const|let|class) +"


def judge(case: Case) -> Judgement:
    files = scope.changed(case, (*web.HTML, *scope.SCRIPTS))
    calls = [(file, *call) for file in files for call in _new_calls(file)]
    wrappers = {name: _wrapper(case, name) for name in {name for _, name, _ in calls}}
    return found(
        Finding(f"calls the browser's `{name}`, where the project has `{own}`.", file.path, line)
        for file, name, line in calls
        if (own := wrappers[name]) and not _is_inside(own, file, line)
    )


def _new_calls(file: FileChange) -> list[tuple[str, int]]:
    if not any(f"{name}(" in line for line in file.added.values() for name in scope.DIALOGS):
        return []
    old = [name for name, _ in _calls(file.old_path, file.old_text)]
    new = list(_calls(file.path, file.new_text))
    names = [name for name, _ in new]
    return [(n, line) for n, line in new if line in file.added and names.count(n) > old.count(n)]


def _calls(path: str, text: str) -> Iterator[tuple[str, int]]:
    for first, script in _scripts(path, text):
        code = re.sub(_NOT_CODE, lambda found: "\n" * found[0].count("\n"), script)
        for call in re.finditer(_CALL, code):
            shadowed = rf"(?:{_DEFINES}|import +|[{{,]\s*){call[2]}\b(?!\()|function +{call[2]}\("
            if call[1] or not re.search(shadowed, code):
                yield call[2], first + code.count("\n", 0, call.start())


def _scripts(path: str, text: str) -> Iterator[tuple[int, str]]:
    if not path.endswith(web.HTML):
        yield 1, text
        return
    for part in re.finditer(r"""(?is)<script\b[^>]*>(.*?)</script|\son\w+=(["'])(.*?)\2""", text):
        group = 1 if part[1] is not None else 3
        yield text.count("\n", 0, part.start(group)) + 1, part[group]


def _wrapper(case: Case, dialog: str) -> str:
    """The one that the settings name, or else one whose name says what it is."""
    if named := getattr(case.workspace.settings.frontend, dialog):
        return str(named)
    kind = _KINDS[dialog]
    pattern = rf"(?i)\b{_DEFINES}(?P<name>{_VERBS}{kind}{_BOXES}?|{kind}{_BOXES})\b"
    words = (dialog, "toast") if dialog == "alert" else (dialog,)
    lines = scope.lines_with(case, words, (*scope.SCRIPTS, *web.HTML))
    names = [each["name"] for _, line in lines for each in re.finditer(pattern, line)]
    return min(names, key=lambda name: (len(name), name), default="")


def _is_inside(wrapper: str, file: FileChange, line: int) -> bool:
    """The wrapper itself may fall back on the browser's dialog."""
    from agentix.code.symbols import symbols_of

    return any(
        symbol.name == wrapper and symbol.start_line <= line <= symbol.end_line
        for symbol in symbols_of(file.path, file.new_text)
    )
