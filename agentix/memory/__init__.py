"""Observations, the rules that learn from them, and the knowledge and evidence that result."""
