"""The command that hosts run."""
