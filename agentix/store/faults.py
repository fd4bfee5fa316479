"""Any exception as an error that a person or an agent can act on."""

import errno

import apsw

from agentix.errors import AgentixError
from agentix.store.connection import StoreError
from agentix.store.opening import explain


def is_denied_write(error: BaseException | None) -> bool:
    """Whether it, or what caused it, is a write to something read-only."""
    if isinstance(error, OSError):
        return error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
    if isinstance(error, apsw.ReadOnlyError | apsw.CantOpenError):
        return True
    return error is not None and is_denied_write(error.__cause__)


def as_problem(error: Exception) -> AgentixError:
    if isinstance(error, AgentixError):
        return error
    if isinstance(error, StoreError):
        return AgentixError(explain(error))
    if isinstance(error, OSError):
        return AgentixError(f"{error}. Run `agentix doctor`.")
    what = f"{type(error).__name__}: {error}"
    return AgentixError(f"agentix failed: {what}. AGENTIX_DEBUG=1 shows where.")
