"""The ledger of verdicts."""
