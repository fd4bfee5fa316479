"""Whole tasks: effort, the cycle, the board, file leases and restore points."""
