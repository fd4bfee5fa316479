"""Signs of authentication, payments and migrations. Whole words count: a payload is no payment."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple


class Topic(StrEnum):
    AUTH = "auth"
    PAYMENTS = "payments"
    MIGRATION = "a migration"


class Sign(NamedTuple):
    topic: Topic
    words: str
    sure: bool  # False for a word that often means something else, as in `git checkout`.


_SURE = {
    Topic.AUTH: r"o?auth[nz2]?|(?:un|re)?authenticat\w+|(?:un)?authori[sz]\w+|log ?(?:in|out)s?"
    r"|sign ?(?:in|up|on)|passw(?:or)?ds?|passkeys?|credentials?|jw[tk]s?|csrf|xsrf|sso|saml|oidc"
    r"|openid|ldap|rbac|acls?|mfa|2fa|t?otp|access control|(?:api|secret|master|signing) keys?"
    r"|(?:access|refresh|bearer|session) tokens?",
    Topic.PAYMENTS: r"payments?|billing|invoic\w+|refund\w*|payouts?|chargebacks?|stripe|paypal"
    r"|braintree|adyen|(?:credit|debit|bank) ?cards?",
    Topic.MIGRATION: r"migrations?|alembic|flyway|liquibase|backfill\w*|(?:alter|drop) table"
    r"|(?:add|drop|rename|alter)(?: an?| the)?(?: \w+)? columns?|schema changes?",
}
_DOUBTFUL = {
    Topic.AUTH: r"sessions?|permissions?|roles?|cookies?|secrets?|security|(?:en|de)crypt\w*",
    Topic.PAYMENTS: r"checkout|charges?|subscriptions?|wallets?|pay|paid|pric(?:es?|ing)|vouchers?",
    Topic.MIGRATION: r"migrat(?:e[sd]?|ing)|schemas?",
}
_LIBRARIES = {
    Topic.AUTH: r"jwt|jsonwebtoken|jose|bcrypt(?:js)?|argon2|passlib|passport|authlib|oauthlib"
    r"|oauth2|next-auth|flask_login|itsdangerous|contrib\.auth|springframework\.security",
    Topic.PAYMENTS: r"stripe|braintree|paypal\w*|adyen|razorpay|mollie",
    Topic.MIGRATION: r"alembic|migrations|flywaydb|liquibase",
}
_IMPORT = r"(?m)^[ \t]*(?:import|from|use|using)\b.{0,200}|\brequire\(.{0,200}|^\t\"[\w./-]+\"$"
_CHANGES_A_SCHEMA = r"\b(?:ALTER|DROP) TABLE\b|\b(?:ADD|DROP|RENAME) COLUMN\b"
_MIGRATIONS = r"(?:^|/)db/(?:migrate|changelog)/|(?:^|/)V?\d[\d._]*_[^/]*\.sql$|\.prisma$"


def in_words(text: str) -> Iterator[Sign]:
    """Of prose or of names. Each topic gives its surest sign."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", text)
    words = " ".join(re.findall(r"[a-z0-9]+", apart.lower()))
    for topic in Topic:
        for table in (_SURE, _DOUBTFUL):
            if found := re.search(rf"\b(?:{table[topic]})\b", words):
                yield Sign(topic, found[0], table is _SURE)
                break


def in_path(path: str) -> Iterator[Sign]:
    if found := re.search(_MIGRATIONS, path):
        yield Sign(Topic.MIGRATION, found[0].strip("/"), True)
    yield from in_words(path)


def in_source(text: str) -> Iterator[Sign]:
    """What a file imports and the SQL that it runs. A word in a comment is no sign."""
    imports = "\n".join(re.findall(_IMPORT, text))
    for topic, libraries in _LIBRARIES.items():
        if found := re.search(rf"\b(?:{libraries})\b", imports):
            yield Sign(topic, found[0], True)
    if found := re.search(_CHANGES_A_SCHEMA, text):
        yield Sign(Topic.MIGRATION, found[0], True)
