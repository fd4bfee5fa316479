"""Statements that destroy data, as database clients are given them."""

import re
from collections.abc import Iterator

from agentix.gates.guard import options
from agentix.gates.guard.model import UNKNOWN, Access, Command, Concern, Findings, Rule, ask

_STATEMENTS = "-c -e -q -Q --command --execute --query --eval -cmd"
_VALUED = f"{_STATEMENTS} -f --file -h -U -d -u -P -S --host --dbname -separator"
# Strings, comments, and a client's own commands such as `.headers on` and `\timing`.
_NOT_CODE = r"(?sm)^[ \t]*[.\\][a-z][^\n;]*|'(?:[^']|'')*+'|--[^\n]*|/\*.*?(?:\*/|\Z)"
_DESTROYS = (
    r"(?is)\s*(drop\s+(?:database|schema|table|keyspace|owned|user|role|view|index|type|"
    r"materialized|function|extension|sequence)|truncate|alter\s+table\b(?=.*\bdrop\s+"
    r"(?!default|not\s+null|constraint)))\b"
)
_CHANGES_ROWS = r"(?is)\s*(delete\s+from|update(?=\s++\S.*\bset\s))\b"
_NARROWS = r"(?is)\bwhere\s+(?!(?:1\s*=\s*1|true|1)\s*$)"
_PICKS_ROWS = r"(?is)\A(?>.*?\bwhere\b).*(?:(?<![<>!])=|\bin\s*\()"
_MONGO = r"\.(dropDatabase|drop)\(|\.(deleteMany|remove|updateMany)\(\s*(?:\{\s*\}|\))"
_MAPPERS = r"\.(?:(drop_all|delete_all|destroy_all|dropDatabase)\b|all\(\)\.(delete)\()"


def findings(command: Command) -> Findings:
    program = command.program
    given = options.parse(command.arguments, _VALUED)
    texts = [*given.values(_STATEMENTS), *map(command.opened, [*given.values("-f --file"), "-"])]
    if program.endswith("-cli"):
        operands = options.parse(command.arguments, "-h -p -a -n -u --user --pass").operands
        verb = " ".join(operands or command.stdin.split()).upper().partition(" ")[0]
        if verb in ("FLUSHALL", "FLUSHDB") or (verb == "DEL" and UNKNOWN in "".join(operands)):
            yield ask(Rule.DATABASE, f"This {verb} throws a database's data away.")
    elif program.startswith("mongo"):
        yield from methods("\n".join(texts), mongo=True)
    elif program in ("sqlite3", "duckdb"):
        file, *statements = given.operands or [":memory:"]
        text = ";".join([*texts, *statements])
        if file != ":memory:":
            yield from sql(text, command.path(file))
            if re.search(r"(?i)\b(insert|update|delete|drop|alter|create|replace)\s", _code(text)):
                yield command.touch(Access.WRITE, file)
    else:
        yield from sql(";\n".join(texts))


def sql(text: str, file: str = "") -> Iterator[Concern]:
    for statement in _code(text).split(";"):
        if found := re.match(_DESTROYS, statement):
            words = " ".join(found[1].upper().split())
            yield ask(Rule.DATABASE, f"This {words} destroys data for good.", file)
        elif (found := re.match(_CHANGES_ROWS, statement)) and not re.search(_NARROWS, statement):
            verb = found[1].split()[0].upper()
            yield ask(Rule.DATABASE, f"This {verb} affects every row of its table.", file)
        elif found and found[1][0] in "dD" and not re.search(_PICKS_ROWS, statement):
            yield ask(Rule.DATABASE, "This DELETE removes a whole range of rows.", file)


def methods(code: str, *, mongo: bool) -> Findings:
    """Calls of MongoDB's clients and of object-relational mappers."""
    if found := re.search(_MAPPERS, code) or (re.search(_MONGO, code) if mongo else None):
        yield ask(Rule.DATABASE, f"{found[1] or found[2]}() destroys data for good.")


def _code(text: str) -> str:
    return re.sub(_NOT_CODE, lambda found: "''" if found[0][0] == "'" else " ", text)
