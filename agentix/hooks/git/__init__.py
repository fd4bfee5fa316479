"""Git's hooks. A module named after one, with `run(workspace, arguments) -> int`, is installed."""
