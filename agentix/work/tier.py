"""How much care a task needs."""

from enum import StrEnum


class Tier(StrEnum):
    LOW = "LOW"
    MEDIUM = "MEDIUM"
    HIGH = "HIGH"

    @property
    def rank(self) -> int:
        return list(Tier).index(self)


def higher(*tiers: Tier) -> Tier:
    return max(tiers, key=lambda tier: tier.rank)
