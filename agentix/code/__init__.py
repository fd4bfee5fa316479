"""The code index: what each file of a worktree holds."""
