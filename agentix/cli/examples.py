"""An example for each command's help. A test parses every one."""

from copy import copy

import click

# A group's help shows its first.
EXAMPLES = """\
init --host claude --host codex
status --json
recall "refund is rounded wrongly"
remember "Prices are in cents" --kind decision --path cart.py
verify --since main
resume --limit 3
dashboard --open
demo --dashboard
memory list --kind cure
memory show 7677c2
memory timeline 7677c2
memory evidence 7677c2
memory history 7677c2
memory review --list
memory validate 7677c2 --reason "Agreed in review"
memory edit 7677c2 "Prices are in euro cents"
memory pin 7677c2
memory unpin 7677c2
memory expire 7677c2 30d
memory forget 7677c2 --reason "We dropped that API"
memory restore 7677c2
memory supersede 7677c2 e41b09
memory merge 7677c2 e41b09
memory keep-both 7677c2 e41b09
memory purge 7677c2 --dry-run
memory playbook --limit 10
memory feedback 7677c2 helped
memory upkeep
memory scan
memory rebuild
why cart.py::total
purge 7677c2 --dry-run
brief "add a discount code" --path cart.py
stats
import . --dry-run
export memory.md
capture - --json
code affected --since main
code index
code symbols cart.py
code find refund --kind function
code map src --budget 2000
code inspect cart.py::total
code context cart.py::total
code impact cart.py::total
code graph src --format mermaid
code rules
run -- pytest -q
compact -
recover 9e3e408d4b2c --lines 10-40
guard check "git push --force"
guard list
guard add deny "npm install" --instead "pnpm install"
guard remove "npm install"
guard accept
guard pending
approve 4f2a9c
gate tests
contracts blast cart.py
contracts list --state candidate
contracts show test_cart.py::test_total
contracts override test_cart.py::test_total --reason "Totals now include tax"
ledger --gate guard
baseline list
baseline accept checkout
effort "change the refund window" --path refunds.py
cycle show
cycle list
cycle review correctness "Checked the rounding; nothing found"
cycle lesson "Refunds round half down" --path refunds.py
cycle raise high
cycle close
cycle next
task claim PAY-12 --owner builder --path refunds.py
task add PAY-12 "Round refunds down" --after PAY-11 --verify "pytest -q"
task list --state ready
task show PAY-12
task next --owner builder --wait
task lease refunds.py --owner builder
task leases
task renew PAY-12 --token 7
task release PAY-12 --token 7
task revoke PAY-12
task verify PAY-12
task submit PAY-12 --token 7 --report "Rounds down, with a test"
task approve PAY-12 --reviewer checker
task reject PAY-12 "Negative amounts are not covered" --reviewer checker
task note PAY-12 "The bank rounds half down" --kind fact
task block PAY-12 "The bank's sandbox is down" --token 7
task retry PAY-12
task depend PAY-12 --after PAY-11
task tier PAY-12 high
task split PAY-12 "Round in the model" "Show it on the invoice"
task archive PAY-12
task recover
task boards
task pause
task close
task resume
restore-point create "before the rename"
restore-point list
restore-point preview 3c9d1e
restore-point apply 3c9d1e --expect 5be0a7f3
restore-point delete 3c9d1e
queue list --state dead
queue status --watch
queue show 42
queue retry --all-dead
queue cancel 42
queue pause --kind learn
queue resume
queue drain
queue prune --older-than 7
queue metrics
worker logs --follow
worker run --workers 2
worker start
worker stop
worker status
watch
hosts
mcp --project ~/shop
off
on
doctor --fix
update --check
db backup
db restore ~/shop.db
team status
team join --share-activity
team leave
uninstall --purge
""".splitlines()


def with_examples(command: click.Command, words: str) -> click.Command:
    """A copy, as one command may stand in two places."""
    command = copy(command)
    command.short_help = command.get_short_help_str(200)  # A list would cut it at the line's end.
    if example := next((line for line in EXAMPLES if f"{line} ".startswith(f"{words} ")), None):
        command.epilog = f"{command.epilog or ''}\n\n\b\nExample: agentix {example}".lstrip("\n")
    if isinstance(command, click.Group):
        command.commands = {
            name: with_examples(each, f"{words} {name}") for name, each in command.commands.items()
        }
    return command
