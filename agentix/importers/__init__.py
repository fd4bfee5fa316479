"""Bringing in history and other tools' data, and taking memory out."""
