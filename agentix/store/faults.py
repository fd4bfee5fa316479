"""Any exception as an error that a person or an agent can act on."""

from agentix.errors import AgentixError
from agentix.store.connection import StoreError
from agentix.store.opening import explain


def as_problem(error: Exception) -> AgentixError:
    if isinstance(error, AgentixError):
        return error
    if isinstance(error, StoreError):
        return AgentixError(explain(error))
    if isinstance(error, OSError):
        return AgentixError(f"{error}. Run `agentix doctor`.")
    what = f"{type(error).__name__}: {error}"
    return AgentixError(f"agentix failed: {what}. AGENTIX_DEBUG=1 shows where.")
