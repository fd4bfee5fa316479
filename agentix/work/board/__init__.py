"""The task board: a graph of tasks that several agents claim, hand in and review."""
