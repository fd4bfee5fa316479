"""What sort of file a path names."""

import re

from agentix.checks.paths import is_test

_CODE = tuple(
    ".py .pyi .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .go .rs .java .kt .scala .rb .php "
    ".cs .c .h .cc .cpp .hpp .swift .dart .ex .exs .lua".split()
)
_GENERATED = re.compile(
    r"(?:^|/)(?:vendor|vendored|third_party|node_modules|dist|generated|migrations)/"
    r"|\.min\.\w+$|\.(?:map|lock|sum|snap|svg)$|-lock\.\w+$|_pb2\w*\.pyi?$|\.pb\.go$"
)
_SAMPLE = re.compile(
    r"(?i)(?:^|/)(?:docs?|examples?|samples?|locales?|i18n)/"
    r"|\.(?:md|mdx|rst|adoc|po|example|sample|template|dist)$"
)


def is_code(path: str) -> bool:
    """In a programming language, tests included."""
    return path.endswith(_CODE)


def is_generated(path: str) -> bool:
    return _GENERATED.search(path) is not None


def is_source(path: str) -> bool:
    """Code that someone wrote for the product itself."""
    return is_code(path) and not is_test(path) and not is_generated(path)


def is_sample(path: str) -> bool:
    """Where made-up passwords belong."""
    return is_test(path) or _SAMPLE.search(path) is not None
