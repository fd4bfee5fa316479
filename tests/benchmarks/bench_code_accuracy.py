"""Symbols and imports, against what each language's own tools find.

AGENTIX_BENCH_DJANGO names a checkout of Django. AGENTIX_BENCH_TYPESCRIPT names checkouts of
TypeScript projects, joined as in PATH, and AGENTIX_BENCH_TSC the folder of the npm package
`typescript`, version 5. AGENTIX_BENCH_PROJECTS names any others, for which there is no reference.
"""

import ast
import json
import os
import re
import subprocess
import warnings
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path

from agentix.code import languages, links
from agentix.code.graph import Graph
from agentix.code.index import CodeIndex
from agentix.code.languages.contract import Import
from tests.benchmarks.measure import report
from tests.benchmarks.projects import cloned, named

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@contextmanager
def indexed(source, scratch):
    with (
        closing(cloned(source, scratch / Path(source).name)) as repo,
        CodeIndex(repo.workspace) as index,
    ):
        yield repo.root, Graph(index)


def share(name, right, total, least):
    report(name, 100 * right / total, "%", least=least, note=f"{right:,} of {total:,}")


def definitions(node, prefix=""):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, DEFINITIONS):
            yield prefix + child.name, child.lineno, child.end_lineno
            yield from definitions(child, f"{prefix}{child.name}.")
        else:
            yield from definitions(child, prefix)


def own_imports(root, path, tree):
    """The file that each import names, given Django's own `sys.path`; None if it is missing."""
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            level, names = getattr(node, "level", 0), alias.name.split(".")
            parts = [*(getattr(node, "module", None) or "").split("."), *names]
            bases = [(root / path).parents[level - 1]] if level else [root, root / "tests"]
            tops = [b for b in bases if level or module_at(b / next(filter(None, parts)))]
            for base in tops[:1]:
                full = base.joinpath(*parts)
                found = module_at(full) or (
                    isinstance(node, ast.ImportFrom) and module_at(full.parent)
                )
                yield str(found.relative_to(root)) if found else None


def module_at(base):
    return next(
        filter(Path.is_file, [base / "__init__.py", base.with_name(f"{base.name}.py")]), None
    )


def python(root, graph):
    expected, found, imports = set(), set(), []
    for path in (path for path in graph.files if path.endswith(".py")):
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse((root / path).read_bytes())
        except SyntaxError:
            continue
        expected |= {(path, *each) for each in definitions(tree)}
        found |= {
            (path, s.name, s.start_line, s.end_line) for s in graph.index.stored_symbols(path)
        }
        imports += [each in (path, *graph.imports[path]) for each in own_imports(root, path, tree)]
    share(
        "Django: definitions that agree with ast",
        len(expected & found),
        len(expected | found),
        99.9,
    )
    share("Django: own imports that lead to the right file", sum(imports), len(imports), 99)


def typescript(root, graph, compiler):
    paths = [path for path in graph.files if path.endswith((".ts", ".tsx"))]
    script = Path(__file__).with_name("typescript_reference.cjs")
    output = subprocess.check_output(
        ["node", script, os.path.abspath(compiler)], input=json.dumps(paths), cwd=root, text=True
    )
    agreeing, imports = [], []
    for path, reference in json.loads(output).items():
        ours = {
            (s.name.rpartition(".")[2], s.start_line, s.end_line)
            for s in graph.index.stored_symbols(path)
        }
        agreeing += [tuple(each) in ours for each in reference["definitions"]]
        imports += [each in (path, *graph.imports[path]) for each in reference["imports"]]
    share(f"{root.name}: tsc's definitions, with its ranges", sum(agreeing), len(agreeing), None)
    share(f"{root.name}: tsc's imports, to the same file", sum(imports), len(imports), 99)


def own_names(root, graph):
    """How the project's own modules start, as its manifests and package lines declare."""
    declared = {
        "go.mod": r"^module (\S+)",
        "Cargo.toml": r'^\[package\]\nname = "(.+)"',
        ".java": r"^package ([\w.]+);",
    }
    names = {"crate", "self", "super", "mod"}
    for ending, pattern in declared.items():
        for path in (path for path in graph.files if path.endswith(ending)):
            found = re.findall(pattern, (root / path).read_text(), re.M)
            names |= {name.replace("-", "_") if ending == "Cargo.toml" else name for name in found}
    return rf"\.|(?:{'|'.join(map(re.escape, names))})(?:$|[./: ])"


def summary(root, graph):
    layout, own, resolved = links.layout_of(graph.index), own_names(root, graph), []
    for path, imports in graph.index.cache.rows("SELECT path, imports FROM usage"):
        language = languages.of(path)
        place = path if language.resolves_by_file else path.rpartition("/")[0]
        for each in {
            (m, at): Import(m, n, a, at) for m, n, a, at, _ in json.loads(imports)
        }.values():
            if each.line and re.match(own, each.module):
                link = language.resolve(layout, place, each)
                resolved.append(bool(link and link.files))
    share(f"{root.name}: own imports that lead to a file", sum(resolved), len(resolved), None)
    symbols = graph.index.cache.value("SELECT count(*) FROM symbol")
    gaps = ", ".join(f"{n} {kind}" for kind, n in Counter(g.kind for g in graph.gaps).items())
    note = f"{symbols:,} symbols, {len(graph.tests)} test files, gaps: {gaps or 'none'}"
    report(f"{root.name}: source files", len(graph.imports), "", note=note)


def run(scratch):
    if django := named("AGENTIX_BENCH_DJANGO"):
        with indexed(django, scratch) as project:
            python(*project)
    if (sources := named("AGENTIX_BENCH_TYPESCRIPT")) and (compiler := named("AGENTIX_BENCH_TSC")):
        for source in sources.split(os.pathsep):
            with indexed(source, scratch) as project:
                typescript(*project, compiler)
    for source in filter(None, (named("AGENTIX_BENCH_PROJECTS") or "").split(os.pathsep)):
        with indexed(source, scratch) as project:
            summary(*project)
