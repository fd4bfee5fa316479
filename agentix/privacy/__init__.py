"""Keeping secrets out of everything that agentix writes. Pure: text in, text out."""
