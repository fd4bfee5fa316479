"""Restore points: exact copies of a working tree, in a git directory of our own."""
