"""100,000 events under 500 faults. It takes some minutes, so it runs only when named."""

from tests.benchmarks.measure import report
from tests.crash.storm import Storm
from tests.support import Repo

ONLY_BY_NAME = True


def run(scratch):
    storm = Storm(Repo.create(scratch / "storm").init(), seed=2027)
    lost, doubled = storm.run(events=100_000, faults=500)
    for fault, count in sorted(storm.faults.items()):
        report(fault.replace("_", " "), count, "times")
    report("events acknowledged", len(storm.acknowledged), "")
    report("lost", lost, "", most=0)
    report("doubled", doubled, "", most=0)
    unfenced = Storm(Repo.create(scratch / "unfenced").init(), seed=2027, fence=False)
    report(
        "doubled in 40 faults without the token check",
        unfenced.run(events=24_000, faults=40).doubled,
        "",
        least=1,
    )
