"""What each program does with its arguments. A module is imported when one of its programs runs."""

from collections.abc import Callable
from importlib import import_module

from agentix.gates.guard.model import Command, Findings, Script

# Each module has `findings(command)`.
_PROGRAMS = {
    "text": (
        "echo printf : true pwd mktemp which realpath ls cat tac head tail less more bat nl sort "
        "uniq cut tr base64 xxd od hexdump strings rev paste column diff cmp grep egrep fgrep rg "
        "ag jq yq sed awk gawk tee sponge printenv type get-content"
    ),
    "files": (
        "rm unlink shred srm rimraf trash remove-item del rd truncate mv cp install ln touch mkdir "
        "dd chmod chown chgrp chattr tar zip unzip gzip patch apply_patch vi vim nvim nano ed ex "
        "emacs black ruff prettier eslint gofmt set-content openssl ssh-keygen"
    ),
    "search": "find fd fdfind xargs parallel",
    "git": "git",
    "transfer": "curl wget http https scp rsync nc ncat socat",
    "wrappers": (
        "sudo doas env time timeout nice ionice nohup setsid stdbuf exec command builtin coproc "
        "busybox chronic unbuffer caffeinate xvfb-run strace flock taskset npx bunx pnpx uvx "
        "cross-env dotenv rtk"
    ),
    "shells": (
        "sh bash zsh dash ksh ash fish pwsh powershell source . eval trap alias watch su script "
        "ssh tmux screen expect cmd"
    ),
    "code": "python pypy py node nodejs deno tsx ts-node ruby perl php",
    "databases": (
        "psql pgcli mysql mariadb sqlite3 duckdb sqlcmd clickhouse-client cqlsh snowsql "
        "cockroach mongo "
        "mongosh redis-cli valkey-cli"
    ),
    "own": "agentix",
}
_MODULES = {name: module for module, names in _PROGRAMS.items() for name in names.split()}


def findings(command: Command) -> Findings:
    if "/" in command.words[0] and (written := command.content(command.words[0])):
        yield Script(written, command.cwd, command.words)
    module = import_module(f"{__name__}.{_MODULES.get(command.program, 'tools')}")
    read: Callable[[Command], Findings] = module.findings
    yield from read(command)
