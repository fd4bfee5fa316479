"""The overview in Prometheus's text format."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from agentix.workers.overview import Overview


def exposition(overview: Overview) -> str:
    registry = CollectorRegistry()
    registry.register(_Reading(overview))
    return generate_latest(registry).decode()


class _Reading(Collector):
    def __init__(self, overview: Overview) -> None:
        self._overview = overview

    def collect(self) -> Iterator[Metric]:
        now = self._overview
        jobs = GaugeMetricFamily("agentix_jobs", "Jobs in the store.", labels=["kind", "state"])
        paused = GaugeMetricFamily("agentix_paused", "1 if the kind is paused.", labels=["kind"])
        done = CounterMetricFamily("agentix_jobs_completed", "Jobs completed.", labels=["kind"])
        failed = CounterMetricFamily("agentix_attempts_failed", "Attempts failed.", labels=["kind"])
        for each in now.kinds:
            for state, count in each.counts.items():
                jobs.add_metric([each.kind, state], count)
            paused.add_metric([each.kind], each.paused)
            done.add_metric([each.kind], each.completed_total)
            failed.add_metric([each.kind], each.failed_attempts_total)
        latency = GaugeMetricFamily(
            "agentix_job_latency_seconds", "From enqueueing to completion.", labels=["percentile"]
        )
        for name, seconds in now.latency_seconds._asdict().items() if now.latency_seconds else ():
            latency.add_metric([name[1:]], seconds)
        yield from (jobs, paused, done, failed, latency)
        for name, meaning, value in (
            ("spooled_events", "Events waiting in the spool.", now.spooled),
            ("refused_events", "Events that hooks could not spool, lately.", now.refused),
            ("unreadable_events", "Spool files that were set aside.", now.unreadable),
            (
                "oldest_job_age_seconds",
                "Age of the oldest waiting job.",
                now.oldest_age_seconds or 0,
            ),
            ("workers", "Live workers of the service.", len(now.workers)),
            ("leases", "Leases held on jobs.", len(now.leases)),
        ):
            yield GaugeMetricFamily(f"agentix_{name}", meaning, value)
