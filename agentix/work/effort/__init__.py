"""The effort router: how much care a task needs, and whether it was right."""
