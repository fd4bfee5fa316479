"""Tasks and file leases, in a conversation."""

from agentix.respond.event import Advisers

ADVISERS: Advisers = {}
