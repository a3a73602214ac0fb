"""The service's figures for Prometheus."""

from collections.abc import Iterator, Mapping

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from dashboard import IncidentFilter
from tenkame.service.running import Service

# By metric name: its description, and its value for each table.
_Table = dict[str, tuple[str, Mapping[str, float]]]


def metrics(service: Service) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Figures(service))
    return generate_latest(registry)


class _Figures(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        service = self._service
        entries = service.board.entries()
        statuses = {table: entry.current for table, entry in entries.items()}
        count = service.archive.incidents.count_by_table

        def total(*keys: str) -> dict[str, float]:
            return {
                table: sum(entry.totals[key] for key in keys) for table, entry in entries.items()
            }

        counters: _Table = {
            "frames": ("Frames looked at", total("frames")),
            "dropped_frames": ("Frames received and not looked at", total("dropped", "damaged")),
            "blind_seconds": ("Time shown as blind", total("blind")),
            "worker_restarts": (
                "Workers that crashed or hung",
                {table: each.restarts for table, each in service.supervisors.copy().items()},
            ),
        }
        gauges: _Table = {
            "lag_seconds": (
                "From capture to being judged",
                {t: s.lag for t, s in statuses.items()},
            ),
            "blind": ("1 while blind", {t: s.cause is not None for t, s in statuses.items()}),
            "link_lost": ("1 while lost", {t: s.link == "lost" for t, s in statuses.items()}),
            "recording": ("1 while recording", {t: s.recording for t, s in statuses.items()}),
            "incidents": ("Incidents in the archive", count(IncidentFilter())),
            "open_incidents": ("Not yet decided on", count(IncidentFilter(status="open"))),
        }
        for kind, figures in ((CounterMetricFamily, counters), (GaugeMetricFamily, gauges)):
            for name, (meaning, values) in figures.items():
                family = kind(f"tenkame_{name}", meaning, labels=["table"])
                for table, value in values.items():
                    family.add_metric([table], value)
                yield family
        if (connected := service.broker_connected) is not None:
            yield GaugeMetricFamily("tenkame_broker_connected", "1 while connected", connected)
