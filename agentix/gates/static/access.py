"""Changes that open a request handler up: a tenant filter dropped, a token no longer verified."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from agentix.gates import kinds
from agentix.gates.change import FileChange
from agentix.gates.gate import Case, Finding, Judgement, found

_UNVERIFIED = (
    r"""verify_(?:signature|exp)["']?\s*[:=]\s*False"""
    r"|\bignoreExpiration\s*:\s*true"
    r"""|\balgorithms?["']?\s*[:=]\s*(?:\[[^\]]{0,80})?["']none["']"""
    r"|\b(?:ParseUnverified|parseClaimsJwt|parseUnsecuredClaims|insecure_disable_signature_\w+)\("
    r"|\b(?:UnsafeAllowNoneSignatureType|WithoutClaimsValidation)\b"
)
_DECODED_UNVERIFIED = r"(?:jwt|jws)\.decode\((?:[^()]|\([^()]*\)){0,300}?\bverify\s*=\s*False"
_HANDLER = (
    r"[@.](?:route|get|post|put|patch|delete|all)\(\s*[\"'`]/|\b(?:request|req|ctx)\b"
    r"|@\w+Mapping|@(?:Get|Post|Put|Patch|Delete)\(|\*http\.Request|\*gin\.Context"
)
_HANDLER_PATH = r"(?i)route|handler|view|controller|resolver|endpoint|\bapi\b"
_OPENS_FUNCTION = r"^\s*(?:\w+ ){0,3}(?:def|function|func|fn|class)\b|\(\s*[\"'`]/|@\w+Mapping"
_COMMENT = r"(?:^|\s)(?:#|//).*"


def judge(case: Case) -> Judgement:
    fields = case.workspace.settings.gates.tenant_fields
    return found(
        finding
        for file in case.change
        if file.new_text and kinds.is_source(file.path)
        for finding in (*_unverified_tokens(file), *_dropped_filters(file, fields))
    )


def _unverified_tokens(file: FileChange) -> Iterator[Finding]:
    old, new = file.old_text, file.new_text
    pattern = f"{_UNVERIFIED}|{_DECODED_UNVERIFIED}"
    if new.count("jwt.verify(") < old.count("jwt.verify("):
        pattern += r"|jwt\.decode\("  # In jsonwebtoken, this one checks nothing.
    for match in re.finditer(pattern, new) if re.search("(?i)jw[ts]|token", new) else ():
        line = new.count("\n", 0, match.end()) + 1
        if not file.added.get(line, "#").lstrip().startswith(("#", "//", "*")):
            yield Finding("switches off the verification of a token.", file.path, line)


def _dropped_filters(file: FileChange, fields: Sequence[str]) -> Iterator[Finding]:
    if not fields or not (
        re.search(_HANDLER_PATH, file.path) or re.search(_HANDLER, file.old_text)
    ):
        return
    # `tenant_id` is also `tenantId` and `TenantID`.
    name = "(?i)" + "|".join("_?".join(map(re.escape, field.split("_"))) for field in fields)
    if not re.search(name, file.old_text):
        return
    old, new = (
        [re.sub(_COMMENT, "", line).strip() for line in text.split("\n")]
        for text in (file.old_text, file.new_text)
    )
    for _, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        before, after = "\n".join(old[start:end]), "\n".join(new[new_start:new_end])
        lost = [line for line in old[start:end] if re.search(name, line)]
        if (
            _count(name, after) < _count(name, before)
            and _count(_OPENS_FUNCTION, after) >= _count(_OPENS_FUNCTION, before)  # Not deleted.
            and any(new.count(line) < old.count(line) for line in lost)  # Not moved.
        ):
            field = re.findall(name, before)[0]
            yield Finding(f"no longer filters by {field}.", file.path, new_start + 1)


def _count(pattern: str, text: str) -> int:
    return len(re.findall(pattern, text, re.MULTILINE))
