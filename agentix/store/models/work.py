"""The task board and file leases."""
