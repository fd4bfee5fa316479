"""Joining a team's PostgreSQL server, and leaving it."""
