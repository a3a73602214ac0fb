from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardware import InputError, read_table_log, signals_until, write_table_log
from referee import Signal, When

CLEAN = '{"t": -17.9, "type": "dice"}\n{"t": 41.2, "type": "centre-button"}\n'


def read(folder, content):
    (folder / "卓.jsonl").write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(signal.when.t, signal.kind) for signal in read_table_log(folder / "卓.jsonl")]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN.replace("\n", "\n  \n"),
        CLEAN.replace("dice", "Dice").rstrip(),
        CLEAN.replace("}", ', "port": "A"}'),
        CLEAN.replace("41.2", "４１．２").replace('"dice"', "”ｄｉｃｅ”").replace(": ", "：\u3000"),
        "\ufeff" + CLEAN.replace("\n", "\n\ufeff"),
    ],
)
def test_a_log_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == [(-17.9, "dice"), (41.2, "centre-button")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("centre", "center"), "line 2: type: .*centre-button"),
        (CLEAN.replace("41.2", "NaN"), "line 2: t: "),
        (CLEAN[:-9], "line 2: not one JSON object like"),
        ("[" * 100_000, "line 1: not one JSON object like"),
        (CLEAN.encode("utf-16"), "save it as UTF-8"),
    ],
    ids=["spelling", "nan", "cut", "nested", "utf-16"],
)
def test_a_bad_line_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@given(st.lists(st.builds(Signal, when=st.integers(-9999, 10**7).map(lambda n: When.at(n / 100)))))
def test_what_is_written_is_read_back(tmp_path_factory, signals):
    path = tmp_path_factory.getbasetemp() / "written.jsonl"
    write_table_log(path, signals)
    assert read_table_log(path) == signals


@given(st.integers(0, len(CLEAN)), st.binary(max_size=5))
def test_noise_never_invents_a_signal(tmp_path_factory, at, junk):
    with suppress(InputError):
        data = CLEAN.encode()
        assert len(read(tmp_path_factory.getbasetemp(), data[:at] + junk + data[at:])) == 2


@pytest.mark.parametrize(("end", "kept"), [(15, 1), (102.3, 3), (200, 4)])
def test_signals_after_a_videos_end_are_left_out_but_for_a_last_presss_opening(end, kept):
    log = [(-17.9, "dice"), (102.2, "centre-button"), (102.6, "centre-open"), (110, "centre-open")]
    signals = [Signal(when=When.at(t), kind=kind) for t, kind in log]
    assert signals_until(signals, end) == signals[:kept]
