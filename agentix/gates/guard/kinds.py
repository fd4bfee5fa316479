"""What a path's name says about its content."""

import os
import re

# Made by tools, whatever git says about them.
_GENERATED = frozenset(
    "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv "
    "venv .eggs htmlcov .nyc_output .next .nuxt .svelte-kit .turbo .parcel-cache .vite .gradle "
    ".cache .terraform .ipynb_checkpoints .angular .docusaurus .dart_tool dist .ds_store .coverage "
    "coverage.xml thumbs.db nohup.out .eslintcache "
    "package-lock.json yarn.lock pnpm-lock.yaml".split()
)
_GENERATED_ENDINGS = tuple(
    ".pyc .pyo .o .obj .class .log .tmp .temp .bak .orig .rej .swp .swo ~ .egg-info .tsbuildinfo "
    ".pid .prof .out .map".split()
)
# Usually output or scratch work, but some projects keep sources in a folder of such a name.
_OUTPUT = (
    r"[._]?(?:build|out|outputs?|target|obj|coverage|cache|logs?|reports?|site|te?mp|scratch|"
    r"generated|test-results|playwright-report|cmake-build|storybook-static|artifacts)(?:[-_.*].*)?"
)
_SCRATCH_NAME = r"(?:^|[-_.])(?:te?mp|scratch|debug|repro|old|backup|copy)(?:$|[-_.\d])"
_SOURCE_ENDINGS = tuple(
    ".py .pyi .js .jsx .mjs .ts .tsx .vue .svelte .go .rs .java .kt .rb .php .c .h .cc .cpp .cs "
    ".swift .sh .sql .css .scss .html .md .rst .toml .yml .yaml .tf .ipynb .proto".split()
)
_SOURCE_FOLDERS = frozenset(
    "src source lib app apps test tests spec docs doc pkg packages cmd internal migrations scripts "
    "config components api server client backend frontend services templates public static assets "
    "data uploads media db .github".split()
)
_DATA_ENDINGS = (".db", ".sqlite", ".sqlite3", ".tfstate", ".dump")
_DATA_FOLDERS = frozenset("data uploads media backups storage pgdata".split())
_PUBLIC_KEYS = r"(?:^|/)(?:tests?|fixtures|testdata|__fixtures__)/.*\.(?:pem|key|p12)$" + (
    r"|(?:cert|chain|pub|public|bundle|\bca)[^/]*(?<!key)\.pem$|/known_hosts$|\.ssh/config$"
)


def is_generated(path: str) -> bool:
    names = path.lower().rstrip("/").split("/")
    return names[-1].endswith(_GENERATED_ENDINGS) or any(
        name.rstrip("*") in _GENERATED or name.endswith(".egg-info") for name in names
    )


def is_disposable(path: str) -> bool:
    """Generated, or in a folder with a name like `build` or `tmp`."""
    *folders, name = path.lower().rstrip("/").split("/")
    names = folders if is_source(name) else [*folders, name]
    return is_generated(path) or any(re.fullmatch(_OUTPUT, each) for each in names)


def is_scratch_name(path: str) -> bool:
    return bool(re.search(_SCRATCH_NAME, os.path.basename(path).lower()))


def is_source(path: str) -> bool:
    return path.lower().endswith(_SOURCE_ENDINGS)


def is_source_folder(path: str) -> bool:
    return path.lower().partition("/")[0] in _SOURCE_FOLDERS


def is_data(path: str) -> bool:
    """Often ignored by git, and yet impossible to build again."""
    name = os.path.basename(path).lower()
    return (name.endswith(_DATA_ENDINGS) and "test" not in name) or path.lower() in _DATA_FOLDERS


def is_secret(path: str) -> bool:
    from agentix.privacy.paths import PrivatePaths

    path = path.rstrip("*")
    if path in ("/etc/shadow", "/etc/gshadow") or re.fullmatch(r"/proc/[^/]+/environ", path):
        return True
    return path in PrivatePaths() and not re.search(_PUBLIC_KEYS, path.lower())
