"""`python -m agentix`."""

from agentix.cli import main

main()
