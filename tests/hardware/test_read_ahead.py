from itertools import count

import pytest

from hardware import InputError, read_ahead


@pytest.mark.parametrize("cores", [1, 2])
def test_frames_come_in_order_and_an_error_comes_after_those_before_it(cores):
    def frames():
        yield from range(1, 30)
        raise InputError("a.mp4", "the video is damaged")

    got = []
    with pytest.raises(InputError, match="damaged"):
        got.extend(read_ahead(frames(), cores))
    assert got == list(range(1, 30))


def test_only_a_few_frames_are_decoded_ahead_and_none_after_closing():
    frames = count(1)
    ahead = read_ahead(frames, 2)
    next(ahead)
    ahead.close()
    assert next(frames) <= 10
