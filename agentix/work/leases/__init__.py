"""Leases on tasks and files, and the conversations that hold them."""
