"""Scores the hand in a mistake file against what staff made of it."""

from referee import Ruling, restore_events
from tenkame.mistakes import Reproduced


def differences(case: Reproduced) -> list[str]:
    """The differences between the camera's own version of a hand and staff's corrected one."""
    hand, shown = case.camera.hands[0], case.mistake.shown
    moves = ("dahai", "reach", "chi", "pon", "daiminkan", "ankan", "kakan", "nukidora")

    def played(events: list[dict[str, object]]) -> list[tuple[object, ...]]:
        return [(e["type"], e.get("actor"), e.get("pai")) for e in events if e["type"] in moves]

    found = []
    if played([event.to_json() for event in hand.events]) != played(shown["events"]):
        found.append("the moves")
    if shown["result"]["kind"] != "chombo" and shown["deltas"] not in (None, hand.result.deltas):
        found.append("the payment")
    raised = {incident.key for incident in hand.incidents}
    rulings = [word for word in restore_events(case.mistake.decisions) if isinstance(word, Ruling)]
    if any(ruling.verdict == "dismiss" and ruling.on in raised for ruling in rulings):
        found.append("a dismissed incident")
    rules = {key.split()[0] for key in raised}
    if any(ruling.verdict == "confirm" and ruling.on.split()[0] not in rules for ruling in rulings):
        found.append("a confirmed foul is missed")
    return found
