import stat

import pytest

from dashboard import Archive, ShopError, ShopSettings, TableSettings
from hardware import InputError
from referee import rule_book_text
from tenkame.service.config import create_config, load_config
from tenkame.service.data_folder import DataFolder
from tenkame.service.running import Service
from tenkame.service.shop import LiveShop
from tenkame.service.worker.messages import Status

TABLE = '[tables.1]\ncamera = "rtsp://me:hunter2@127.0.0.1:9/a"\nwatching = false\n'


def load(folder, text):
    (folder / "tenkame.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_config(folder)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    text = f'version = 1\n\n{TABLE}name = "1番卓"\n'
    assert load(tmp_path, "\ufeff" + text.replace("\n", "\r\n")) == load(tmp_path, text)
    with pytest.raises(InputError, match="save it as UTF-8"):
        load(tmp_path, text.encode("cp932"))


def test_full_width_typing_reads_the_same_and_names_stay_as_they_are(tmp_path):
    name = 'name = "１番　\\"＃卓ー"'
    typed = f"version\xa0=\xa0１\n{name}　＃ 店の'名前\n［keep］\n　clip-days　＝　１４\n"
    config = load(tmp_path, typed)
    assert (config.name, config.keep.clip_days) == ('１番　"＃卓ー', 14)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{TABLE}camra = 1", "tables.1: unknown key 'camra'; the nearest is 'camera'"),
        ('[tables.1]\ncamera = "http://me:hunter2@cam/"', "tables.1.camera: give an rtsp://"),
        ("[tables.1]\nname = 'a'", "tables.1.camera: Field required"),
        ('[tables."../x"]\ncamera = "a.mp4"', "use up to 20 of"),
        (f"{TABLE}corners = [[0, 0], [1, 1], [2, 2], [3, 3]]", "not the four corners"),
        (f"{TABLE}link = {{ port = '/dev/a', address = 300 }}", "tables.1.link.address"),
        (f"{TABLE}table-log = 'a.jsonl'", "goes with a video file"),
        ("muted = ['six-per-rows']", "the nearest is 'six-per-row'"),
        ("[keep]\nfootage-days = 0", "keep.footage-days"),
        ("[server]\nkey = 'a.pem'", "both a certificate and a key"),
        ("[tables.1]\ncamera = rtsp://me:hunter2@cam/", "not valid TOML"),
        ("a." * 20_000 + "a = 1", "not valid TOML"),
        ("name = ＂店＂", "Unexpected character: '＂' at line 2"),
        ("[server]\nnames = ['https://pc']", "is not a name or an address"),
        ("x = " + "[" * 5000, "not valid TOML"),
    ],
)
def test_a_mistake_is_named_and_no_password_is(tmp_path, text, words):
    with pytest.raises(InputError) as refused:
        load(tmp_path, f"version = 1\n{text}")
    assert words in str(refused.value)
    assert "tenkame.toml" in str(refused.value)
    assert "hunter2" not in str(refused.value)


def test_a_newer_config_is_refused(tmp_path):
    with pytest.raises(InputError, match="newer"):
        load(tmp_path, "version = 2\nnew-key = 1")


@pytest.fixture
def shop(tmp_path):
    create_config(tmp_path)
    config = load(tmp_path, f"version = 1\n{TABLE}latency = 0.2  # Measured with a clap.\n")
    with Archive(tmp_path) as archive:
        service = Service(DataFolder(tmp_path), config, archive)
        with service.running():
            yield LiveShop(service)


def test_the_set_up_page_keeps_the_password_and_whatever_else_is_in_the_file(shop, tmp_path):
    settings = shop.table_settings("1")
    assert settings.camera == "rtsp://me:***@127.0.0.1:9/a"
    shop.set_up_table("1", settings.model_copy(update={"name": '"]\n窓際', "link_port": "/dev/a"}))
    shop.change_settings(ShopSettings(muted=["conduct"], footage_days=3))
    (tmp_path / "a.mp4").touch()
    added = shop.set_up_table(None, TableSettings(name="奥", camera="a.mp4", watching=False))
    config = load_config(tmp_path)
    assert "hunter2" in config.tables["1"].camera
    assert (config.keep.footage_days, config.tables["1"].link.port) == (3, "/dev/a")
    assert [(t.id, t.name, t.state) for t in shop.tables()] == [
        ("1", '"]\n窓際', "off"),
        (added, "奥", "off"),
    ]
    assert "# Measured with a clap." in (tmp_path / "tenkame.toml").read_text()
    assert stat.S_IMODE((tmp_path / "tenkame.toml").stat().st_mode) == 0o600
    shop.remove_table("1")
    assert list(load_config(tmp_path).tables) == [table.id for table in shop.tables()] == [added]


def test_a_removed_tables_id_is_not_given_to_another(shop):
    settings = shop.table_settings("1").model_copy(update={"camera": "rtsp://127.0.0.1:9/b"})
    shop._service.archive.accesses.add("a", "", "remove-table", "1")
    shop.remove_table("1")
    assert shop.set_up_table(None, settings) == "2"


def test_corners_are_pinned_with_the_size_of_their_picture(shop, tmp_path):
    shop._service.board.hear(Status(table="1", t=0, size=(640, 480)))
    for corners, size in (([(9, 400), (400, 400), (400, 9), (9, 9)], (640, 480)), (None, None)):
        shop.set_up_table("1", shop.table_settings("1").model_copy(update={"corners": corners}))
        table = load_config(tmp_path).tables["1"]
        assert (table.corners, table.corners_size) == (corners, size)


def test_a_change_on_the_page_does_not_undo_one_made_by_hand_meanwhile(shop, tmp_path):
    load(tmp_path, f"version = 1\nsilent = true\n{TABLE.replace('hunter2', 'new')}rules = 'sanma'")
    shop.change_settings(ShopSettings(name="本店"))
    load(tmp_path, (tmp_path / "tenkame.toml").read_text().replace(":new@", ":newer@"))
    shop.set_up_table("1", shop.table_settings("1").model_copy(update={"name": "窓際"}))
    config = load_config(tmp_path)
    assert (config.name, config.silent, config.tables["1"].name) == ("本店", True, "窓際")
    assert (":newer@" in config.tables["1"].camera, config.tables["1"].rules) == (True, "sanma")


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"camera": "rtsp://me:***@127.0.0.2/a"}, "camera-password"),
        ({"camera": "absent.mp4"}, "no-video"),
        ({"camera": "."}, "folder"),
        ({"rules": "../tenkame"}, "unknown-book"),
        ({"link_port": "socket://127.0.0.1:9"}, "serial-port"),
        ({"corners": [(0, 0)] * 4}, "corners"),
    ],
)
def test_a_refused_setting_names_its_field_and_changes_nothing(shop, tmp_path, change, code):
    before = (tmp_path / "tenkame.toml").read_bytes()
    with pytest.raises(ShopError) as refused:
        shop.set_up_table("1", shop.table_settings("1").model_copy(update=change))
    assert (refused.value.code, [refused.value.field]) == (code, list(change))
    assert (tmp_path / "tenkame.toml").read_bytes() == before


def test_a_shops_own_rule_book_is_checked_and_comes_into_force(shop):
    text = rule_book_text("yonma")
    for name, book in (("yonma", text), ("../a", text), ("本店", "version = 1")):
        with pytest.raises(ShopError):
            shop.save_rule_book(name, book)
    shop.save_rule_book("本店", text)
    shop.set_up_table("1", shop.table_settings("1").model_copy(update={"rules": "本店"}))
    shop.save_rule_book("本店", text + "# Changed.\n")
    assert shop.table_rules("1").text.endswith("# Changed.\n")


def test_metrics_name_each_table(shop):
    lines = shop.metrics().decode().splitlines()
    assert 'tenkame_dropped_frames_total{table="1"} 0.0' in lines
    assert 'tenkame_blind{table="1"} 0.0' in lines
