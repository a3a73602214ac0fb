import pytest

from hardware import InputError
from tenkame.simulate import known_conditions, load_game


def test_a_record_is_played_with_its_indicator_and_its_ending(shared):
    script = load_game(shared / "logs" / "mjai" / "3p-036553c4.jsonl", 2, 0)
    assert (script.seats, len(script.hands)) == ([0, 1, 2], 2)
    assert all(hand.indicators and hand.moves[-2].tiles for hand in script.hands)


@pytest.mark.parametrize(("text", "cause"), [(None, "No such file"), ("", "empty")])
def test_a_record_that_cannot_be_played_is_refused(tmp_path, text, cause):
    if text is not None:
        (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_game(tmp_path / "a.json", 1, 0)


def test_a_misspelt_condition_is_refused_with_the_list():
    with pytest.raises(InputError, match="glare"):
        known_conditions(["glair"])
