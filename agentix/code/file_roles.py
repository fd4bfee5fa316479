"""What a file that nothing imports can mean to the tests."""

import re

_CONFIGURATION = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|\.?pytest\.(?:ini|toml)|tox\.ini|Pipfile"
    r"|(?:requirements|constraints)(?:[^/]*|/[^/]+)\.(?:txt|in)|[^/]+\.lock|\.python-version"
    r"|package(?:-lock)?\.json|pnpm-[\w-]+\.yaml|[jt]sconfig[^/]*\.json"
    r"|(?:vite|vitest|jest|babel)\.(?:config|setup|workspace)\.\w+|\.(?:mocha|babel)rc[^/]*"
    r"|__mocks__/.+|go\.(?:mod|sum|work)|Cargo\.toml|pom\.xml|[^/]+\.gradle(?:\.kts)?)$"
)
_DOCUMENT = re.compile(
    r"\.(?:md|rst|adoc)$|^docs?/.*\.(?:txt|png|jpg|gif|svg)$|^\.github/|^agentix\.toml$"
    r"|(?:^|/)(?:LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|README|\.gitignore)(?:\.txt)?$"
)
_TEST_FOLDER = re.compile(r"(?:^|/)_*(?:tests?|testing|testdata|specs?|fixtures?|e2e)_*/")


def is_configuration(path: str) -> bool:
    """It decides how code is built or tested, or what is installed."""
    return bool(_CONFIGURATION.search(path))


def is_document(path: str) -> bool:
    return bool(_DOCUMENT.search(path)) and not is_among_tests(path)


def is_among_tests(path: str) -> bool:
    return path.endswith("conftest.py") or bool(_TEST_FOLDER.search(path))
