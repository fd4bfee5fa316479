"""Receipts and contracts."""
