"""Leases with fencing tokens. Whoever writes under one checks it in the same transaction."""

from typing import NamedTuple

from agentix.store.connection import Store


class Lease(NamedTuple):
    token: int
    owner: str
    acquired_at: float
    expires_at: float


def acquire(store: Store, purpose: str, owner: str, seconds: float) -> int:
    """A token greater than every earlier one."""
    now = store.now()
    token: int = store.value(
        "INSERT INTO lease (purpose, owner, acquired_at, expires_at) VALUES (?, ?, ?, ?) "
        "RETURNING token",
        purpose,
        owner,
        now,
        now + seconds,
    )
    return token


def renew(store: Store, token: int, seconds: float) -> bool:
    """A lease that ran out can still be renewed until somebody takes it away."""
    expires_at = store.now() + seconds
    return store.run("UPDATE lease SET expires_at = ? WHERE token = ?", expires_at, token) > 0


def release(store: Store, token: int) -> bool:
    """End a lease. False if it had ended already."""
    return store.run("DELETE FROM lease WHERE token = ?", token) > 0


def held(store: Store, purpose: str) -> list[Lease]:
    sql = "SELECT token, owner, acquired_at, expires_at FROM lease WHERE purpose = ? ORDER BY token"
    return [Lease(*row) for row in store.rows(sql, purpose)]


def lapsed(store: Store, purpose: str, *, longest: float) -> list[int]:
    """Those that ran out, or that end so far ahead that the clock must have been set back."""
    now = store.now()
    sql = "SELECT token FROM lease WHERE purpose = ? AND (expires_at < ? OR expires_at > ?)"
    return [token for (token,) in store.rows(sql, purpose, now, now + 2 * longest)]
