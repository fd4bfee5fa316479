"""The ledger of verdicts."""

from agentix.capture.readers import Readers

READERS: Readers = {}
