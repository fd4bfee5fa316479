"""How a use case can end: its status, and the errors that are meant for a person to read."""

from enum import StrEnum


class Status(StrEnum):
    OK = "OK"
    NO_RESULTS = "NO_RESULTS"
    NO_STORE = "NO_STORE"
    SCHEMA_MISMATCH = "SCHEMA_MISMATCH"
    BACKPRESSURE = "BACKPRESSURE"
    INSUFFICIENT_BUDGET = "INSUFFICIENT_BUDGET"
    EXPIRED = "EXPIRED"
    EVIDENCE_CHANGED = "EVIDENCE_CHANGED"
    DEGRADED = "DEGRADED"
    REFUSED = "REFUSED"
    ERROR = "ERROR"


class AgentixError(Exception):
    """A fault. The message names the cause and the next step."""

    status = Status.ERROR
    exit_code = 3


class BadInput(AgentixError):
    """A wrong call, or input that cannot be used."""

    exit_code = 2


class NoStore(BadInput):
    """There is no repository here, or agentix is not set up in it."""

    status = Status.NO_STORE


class Refused(AgentixError):
    """A valid request that a rule forbids."""

    status = Status.REFUSED
    exit_code = 1


class SchemaMismatch(Refused):
    """The store was written by an older or a newer agentix."""

    status = Status.SCHEMA_MISMATCH
