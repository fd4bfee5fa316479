"""Giving knowledge back: search when asked, and the known cure when it applies."""
