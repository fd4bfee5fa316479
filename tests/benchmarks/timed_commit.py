"""The pre-commit hook, printing the front-end gates' findings and the share of time that they add.

It runs as the hook does, with `python -I -S`. The time is the processor's, git's included.
"""

import resource
import sys

sys.path += sys.argv[1:]


def used():
    return sum(
        sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )


def main():
    from agentix.gates import table
    from agentix.hooks.git import runner

    judge, spent = table.judge, []

    def timed(case, gates, **options):
        ours = [gate for gate in gates if gate.judge.startswith("frontend.")]
        others = judge(case, [gate for gate in gates if gate not in ours], **options)
        began = used()
        states = judge(case, ours, limit=1000, **options)
        spent.append(used() - began)
        for state in states:
            for told in state.findings or [state.reason] * (state.verdict == "ERROR"):
                print(f"{state.gate} {state.level}: {told}")
        return others + states

    table.judge = timed
    runner.refuses("pre-commit", [])
    print(spent[0], used() - spent[0])


main()
