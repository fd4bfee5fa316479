"""Where a JavaScript or TypeScript specifier leads: paths, tsconfig aliases and workspaces."""

import re
from collections.abc import Iterator
from typing import Any

from agentix.code import languages
from agentix.code.languages.contract import EXTERNAL, Import, Link, Mode
from agentix.code.layout import Layout, join, parent, upwards

_ENDINGS = ".ts .tsx .js .jsx .mjs .cjs .mts .cts .d.ts .json".split()
_COMPILED_FROM = {
    "js": (".ts", ".tsx", ".d.ts"),
    "jsx": (".tsx",),
    "mjs": (".mts",),
    "cjs": (".cts",),
}
_BUILD_FOLDER = r"^(?:\./)?(?:dist|lib|build|out)/(?:(?:esm|cjs|es|types)/)?"
_MAX_EXTENDS = 8
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
# Without the retired `constants` and `domain`, which are more often a project's own folders.
_BUILT_IN = frozenset(
    "assert assert/strict async_hooks buffer bun child_process cluster console crypto dgram "
    "diagnostics_channel dns dns/promises events fs fs/promises http http2 https inspector module "
    "net os path path/posix path/win32 perf_hooks process punycode querystring readline "
    "readline/promises repl stream stream/consumers stream/promises stream/web string_decoder "
    "timers timers/promises tls tty url util util/types v8 vm wasi worker_threads zlib".split()
)
_Table = dict[str, Any]


def resolve(layout: Layout, folder: str, wanted: Import) -> Link | None:
    specifier = wanted.module.partition("?")[0]
    if wanted.mode is Mode.COMPUTED:
        below = layout.below(join(folder, parent(specifier))) if specifier.startswith(".") else []
        return Link(tuple(filter(languages.name_of, below))) if below else None
    ours, candidates = _candidates(layout, folder, specifier)
    for base in candidates:
        if found := layout.once(file_at, base):
            return Link((found,), wanted.name)
    return EXTERNAL if not ours and _is_outside(layout, specifier) else None


def _is_outside(layout: Layout, specifier: str) -> bool:
    """Any other bare name may be an alias, which the settings of a runner or bundler compute."""
    name, declared = _package_name(specifier), layout.once(_declared)
    typed = "@types/" + name.removeprefix("@").replace("/", "__")
    return ":" in name or specifier in _BUILT_IN or name in declared or typed in declared


def _declared(layout: Layout) -> set[str]:
    """In any manifest, as a workspace installs them side by side."""
    names = {
        name
        for manifest in layout.named("package.json")
        for key in _DEPENDENCIES
        for name in layout.setting(manifest, key, default=_Table())
    }
    return names | {"@jest/globals"}  # It comes with Jest.


def _package_name(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


def _candidates(layout: Layout, folder: str, specifier: str) -> tuple[bool, list[str]]:
    """Whether the specifier must be in the project, and where to look."""
    if specifier.startswith("."):
        return True, [join(folder, specifier)]
    ours, found = specifier.startswith(("@/", "~", "#", "/")), []
    for base, table in layout.once(_aliases, folder):
        targets = _matched(table, specifier)
        ours |= bool(targets) and "*" not in table and "node_modules" not in str(targets)
        found += [join(base, target) for target in targets]
    name = _package_name(specifier)
    for manifest in layout.once(_packages).get(name, []):
        ours = True
        found += _entries(layout, manifest, "." + specifier.removeprefix(name))
    return ours, found


def file_at(layout: Layout, base: str) -> str | None:
    stem, _, suffix = base.rpartition(".")
    sources = [stem + ending for ending in _COMPILED_FROM.get(suffix, ())]
    if found := layout.first([base, *sources, *(base + ending for ending in _ENDINGS)]):
        return found
    entries = [e for e in _entries(layout, join(base, "package.json"), ".") if e != base]
    return layout.first(each + ending for each in entries for ending in ("", *_ENDINGS))


def _aliases(layout: Layout, folder: str) -> list[tuple[str, _Table]]:
    """Tables from patterns to targets, each with the folder that its targets start from."""
    tables = []
    for each in upwards(folder):
        names = (
            path
            for path in layout.children(each)
            if re.search(r"(?:^|/)[jt]sconfig[^/]*\.json$", path)
        )
        for config in sorted(names, key=len):  # tsconfig.json may only refer to tsconfig.app.json.
            chain = list(_extended(layout, config, _MAX_EXTENDS))
            urls = [
                join(parent(c), url)
                for c in chain
                if (url := layout.setting(c, "compilerOptions", "baseUrl", default=""))
            ]
            for link in chain:
                if paths := layout.setting(link, "compilerOptions", "paths", default=_Table()):
                    tables.append((urls[0] if urls else parent(link), paths))
                    break
            tables += [(url, {"*": "*"}) for url in urls[:1]]
    if manifest := layout.nearest(folder, "package.json"):
        tables.append((parent(manifest), layout.setting(manifest, "imports", default=_Table())))
    return tables


def _extended(layout: Layout, config: str, depth: int) -> Iterator[str]:
    yield config
    for name in reversed(list(_strings(layout.setting(config, "extends", default=object())))):
        bases = [join(parent(config), name)]
        for package, manifests in layout.once(_packages).items():
            if name.startswith(f"{package}/"):
                bases.append(join(parent(manifests[0]), name.removeprefix(f"{package}/")))
        if depth and (found := layout.first(b + end for b in bases for end in ("", ".json"))):
            yield from _extended(layout, found, depth - 1)


def _packages(layout: Layout) -> dict[str, list[str]]:
    packages: dict[str, list[str]] = {}
    for manifest in layout.named("package.json"):
        if name := layout.setting(manifest, "name", default=""):
            packages.setdefault(name, []).append(manifest)
    return packages


def _entries(layout: Layout, manifest: str, subpath: str) -> list[str]:
    """A package's entry points. Built files are rarely committed, so their sources come first."""
    exports = layout.setting(manifest, "exports", default=object())
    by_subpath = isinstance(exports, dict) and any(key.startswith(".") for key in exports)
    targets = _matched(
        exports if isinstance(exports, dict) and by_subpath else {".": exports}, subpath
    )
    if subpath == ".":
        targets += [
            layout.setting(manifest, key, default="")
            for key in ("source", "module", "main", "types")
        ]
    sources = [
        re.sub(r"(?:\.d)?\.[cm]?[jt]s$", "", re.sub(_BUILD_FOLDER, "src/", t)) for t in targets
    ]
    plain = [join(subpath, "index"), subpath] if subpath != "." else ["index"]
    in_source = [join("src", each) for each in plain] if layout.has(manifest) else []
    return [
        join(parent(manifest), each) for each in (*sources, *targets, *plain, *in_source) if each
    ]


def _matched(table: _Table, specifier: str) -> list[str]:
    """The targets of the exact key, or of the pattern with the longest start."""
    if specifier in table:
        return list(_strings(table[specifier]))
    for pattern in sorted(table, key=lambda pattern: -pattern.find("*")):
        start, star, end = pattern.partition("*")
        if star and specifier.startswith(start) and specifier.endswith(end):
            middle = specifier[len(start) : len(specifier) - len(end)]
            return [target.replace("*", middle) for target in _strings(table[pattern])]
    return []


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
