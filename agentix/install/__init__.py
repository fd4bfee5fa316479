"""Putting agentix into a project and its hosts, and taking it out again."""
