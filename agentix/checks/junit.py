"""JUnit XML reports, which most runners can write."""

from xml.etree import ElementTree

from agentix.checks import signature
from agentix.checks.result import Failure, Result, counted


def read(document: str | bytes, exit_code: int | None = None) -> Result | None:
    """None unless it is a whole report. Cases are counted, as writers differ on the totals."""
    try:
        root = ElementTree.fromstring(document)
    except (ElementTree.ParseError, ValueError, LookupError):
        return None
    if root.tag not in ("testsuite", "testsuites"):
        return None
    failures, erred, passing, skipping = [], 0, [], []
    for case in root.iter("testcase"):
        problem = next((child for child in case if child.tag in ("failure", "error")), None)
        if problem is not None:
            erred += problem.tag == "error"
            failures.append(_failure(case, problem))
        elif case.find("skipped") is not None:
            skipping.append(_name(case))
        else:
            passing.append(_name(case))
    # A suite that did not load may have no case to carry its error.
    admitted = any(
        suite.get(name, "0") != "0" for suite in root.iter() for name in ("failures", "errors")
    )
    counts = len(passing), len(failures) - erred, erred or int(admitted and not failures)
    result = counted("junit", (*counts, len(skipping)), tuple(failures), exit_code)
    return result._replace(passing=tuple(passing), skipping=tuple(skipping))


def _name(case: ElementTree.Element) -> str:
    """pytest's dotted `classname` keeps no trace of where the path ends and the class begins."""
    group, name = case.get("classname", ""), case.get("name", "")
    if group in ("", "test", name):  # Node and Jest put nothing of use there.
        return name
    return f"{group} > {name}" if group.endswith(("js", "ts", "jsx", "tsx")) else f"{group}.{name}"


def _failure(case: ElementTree.Element, problem: ElementTree.Element) -> Failure:
    file, line = case.get("file", ""), case.get("line")
    error = problem.get("message") or problem.text or ""
    return signature.failure(
        _name(case), error, f"{file}:{line}" if file and line else "", file=file
    )
