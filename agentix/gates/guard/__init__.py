"""The guard: it reads a tool call before it runs, and allows, asks or denies."""
