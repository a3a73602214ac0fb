"""Turns findings into incidents, by the rule book and staff's rulings, and applies penalties."""

from collections.abc import Iterable
from dataclasses import replace

from referee.events import HandStart, Ruling, StaffEntry, Win
from referee.rules.rulebook import Foul
from referee.state.incident import Finding, Incident
from referee.state.table import Table
from referee.tiles import kind_of


class Docket:
    def __init__(
        self, hand: int, start: HandStart, table: Table, rulings: Iterable[Ruling]
    ) -> None:
        self.incidents: list[Incident] = []
        self._hand, self._start, self._table = hand, start, table
        self._rulings = {ruling.on: ruling for ruling in rulings}
        self.rulings: list[Ruling] = []  # Only the rulings that matched a finding.
        self._entered: set[str] = set()

    def enter_all(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.enter(finding)

    def enter(self, finding: Finding) -> Incident | None:
        """Record a finding as an incident, and apply its penalty.

        Returns None if the rule book allows it, staff dismissed it, or it is recorded already.
        """
        key = finding.key(self._start)
        if key in self._entered:
            return None
        self._entered.add(key)
        foul, cause = self._setting(finding)
        penalty = foul.penalty_for(cause)
        if isinstance(entry := finding.event, StaffEntry) and entry.rule == finding.rule:
            penalty = entry.penalty or penalty
        ruling = self._rulings.get(key)
        if ruling:
            self.rulings.append(ruling)
        if penalty == "allowed" or (ruling and ruling.verdict == "dismiss"):
            return None
        if ruling:
            seat = finding.seat if ruling.seat is None else ruling.seat
            finding, penalty = (
                replace(finding, seat=seat, confidence=1.0),
                ruling.penalty or penalty,
            )
        incident = Incident(finding, self._hand, penalty, key)
        self.incidents.append(incident)
        self._enforce(incident, foul)
        return incident

    def is_dismissed(self, finding: Finding) -> bool:
        ruling = self._rulings.get(finding.key(self._start))
        return ruling is not None and ruling.verdict == "dismiss"

    def offenders(self, penalty: str, ran_out: bool = False) -> list[int | None]:
        """The seats that have this penalty.

        If the wall `ran_out`, that includes penalties which apply only at an exhaustive draw.
        """
        seats = [
            incident.seat
            for incident in self.incidents
            if penalty in (incident.penalty, ran_out and self._setting(incident.finding)[0].at_draw)
        ]
        return list(dict.fromkeys(seats))

    def _setting(self, finding: Finding) -> tuple[Foul, str]:
        """The rule book's entry for a finding, and its cause.

        A barred win counts as a false win.
        """
        if finding.rule == "barred-action" and isinstance(finding.event, Win):
            cause = "only-said" if finding.event.only_said else "incomplete"
            return self._table.rules.foul("false-win"), cause
        return self._table.rules.foul(finding.rule), finding.cause

    def _enforce(self, incident: Incident, foul: Foul) -> None:
        finding, table = incident.finding, self._table
        if finding.seat is None:
            return
        player = table.players[finding.seat]
        if incident.penalty in ("no-calls", "dead-hand"):
            earlier = player.bars.get(incident.penalty)
            if earlier is None or earlier.finding.confidence < finding.confidence:
                player.bars[incident.penalty] = incident
        # A withdrawn riichi leaves its stick on the table as the deposit, so nothing more is due.
        if incident.penalty == "deposit" and finding.rule != "riichi-withdrawn":
            table.fines[finding.seat] += table.rules.scoring.deposit
        if finding.tile and (foul.check_tile or incident.penalty == "check-tile"):
            player.check_tiles[kind_of(finding.tile)] = incident
        if finding.rule == "open-riichi-deal-in":
            table.take_back_discard(finding.seat)
