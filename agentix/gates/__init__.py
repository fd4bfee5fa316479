"""Guard rails and gates: the guard, verify, contracts, commit gates and the ledger."""
