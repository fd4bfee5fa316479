"""A receipt in the formats that CI systems read: JUnit XML and SARIF 2.1.0."""

import json
import re
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, tostring

from agentix import __version__
from agentix.checks.result import Verdict
from agentix.gates.gate import Finding
from agentix.gates.policy import Level
from agentix.gates.receipts import Receipt
from agentix.gates.table import GateState

_QUIET = (Verdict.PASS, Verdict.SKIP)
_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"


def junit(receipt: Receipt) -> bytes:
    """A case for each gate, and one for the verdict, so that only a `PASS` is all green."""
    suite = Element("testsuite", name="agentix verify")
    for state in _with_verdict(receipt):
        case = SubElement(suite, "testcase", classname="agentix", name=state.gate)
        if state.verdict is Verdict.SKIP:
            tag = "skipped"
        elif state.verdict is Verdict.PASS or state.level is not Level.BLOCK:
            tag = "system-out"
        else:
            tag = "failure" if state.verdict is Verdict.FAIL else "error"
        reason = re.sub(_NOT_XML, "?", f"{state.verdict}: {state.reason}")
        detail = SubElement(case, tag, {} if tag == "system-out" else {"message": reason})
        detail.text = re.sub(_NOT_XML, "?", "\n".join([reason, *map(str, state.findings)]))
    for name, tag in (
        ("tests", "."),
        ("failures", "failure"),
        ("errors", "error"),
        ("skipped", "skipped"),
    ):
        suite.set(name, str(len(suite.findall(f"testcase/{tag}"))))
    root = Element("testsuites")
    root.append(suite)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def sarif(receipt: Receipt) -> bytes:
    results = [
        _result(state, finding)
        for state in _with_verdict(receipt)
        if state.verdict not in _QUIET
        for finding in state.findings or [Finding(f"{state.verdict}: {state.reason}")]
    ]
    rules = [{"id": state.gate} for state in _with_verdict(receipt)]
    run = {
        "tool": {"driver": {"name": "agentix", "version": __version__, "rules": rules}},
        "results": results,
        "properties": {"verdict": receipt.verdict, "subject": receipt.subject},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=1).encode()


def _with_verdict(receipt: Receipt) -> list[GateState]:
    return [*receipt.gates, GateState("verify", receipt.verdict, Level.BLOCK, receipt.reason)]


def _result(state: GateState, finding: Finding) -> dict[str, Any]:
    # GitHub refuses a result without a place, so one about the whole project gets its root.
    uri = quote(finding.path, errors="replace") or "."
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": finding.line or 1}}
    return {
        "ruleId": state.gate,
        "level": "error" if state.level is Level.BLOCK and not finding.minor else "warning",
        "message": {"text": finding.message},
        "locations": [{"physicalLocation": place}],
    }
