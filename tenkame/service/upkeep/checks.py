"""What `tenkame doctor` and the set-up page say of a table and of the disk."""

import shutil
from pathlib import Path
from typing import Any

from dashboard import Check
from hardware import CameraProblem
from tenkame.service.worker.messages import Status

_BAD_BELOW_FPS, _GOOD_FPS = 7.0, 9.5
_GOOD_TILE_PX = 20
_TOLERATED_SHARE, _TOLERATED_FRAMES = 0.05, 30  # Of lost frames.
_GB_A_TABLE_DAY = 25  # 14 hours at 4 Mbit/s.

_NO_PICTURE = (
    "No picture{}. Check the camera's power, cable, address and password, and that no other "
    "program is using it.",
    "映像が届きません。カメラの電源、ケーブル、アドレス、パスワードと、ほかのソフトが使っていないかを確認してください。",
)
# What to do about a camera that says why it gives no picture.
_REMEDIES = {
    CameraProblem.LOGIN_REFUSED: (
        "Correct them, and set the camera's RTSP digest algorithm to MD5 or MD5/SHA256. Tries are "
        "minutes apart, because a camera locks out a PC that fails too often.",
        "カメラがユーザー名かパスワードを受け付けません。入力を直し、カメラのRTSPダイジェスト認証を"
        "MD5（またはMD5/SHA256）にしてください。失敗が続くとカメラにロックされるため、"
        "再接続は数分から30分の間隔をあけて行います。",
    ),
    CameraProblem.NOT_TRUSTED: (
        "In tenkame.toml, name the camera's certificate as this table's `ca-file`, or set "
        "`tls-verify = false`. Check also that the port is the camera's TLS port.",
        "カメラのTLS証明書を確認できません。tenkame.toml でこの卓の ca-file に証明書を指定するか、"
        "tls-verify = false にしてください。ポート番号がTLS用かどうかも確認してください。",
    ),
    CameraProblem.NO_KEY_FRAME: (
        "Set the camera's I-frame interval to 30 frames or fewer, and switch off its smart codec.",
        "カメラからキーフレームが届きません。Iフレーム間隔を30以下にし、"
        "スマートコーデックを切ってください。",
    ),
    CameraProblem.USB_BANDWIDTH: (
        "Plug it into a socket on another USB controller, with no hub, or lower this table's "
        "`size`. Two cameras can be too many for one controller.",
        "USBの帯域が足りません。ハブを使わず、ほかのカメラとは別系統のUSBポートに挿すか、"
        "この卓の size を下げてください。",
    ),
    CameraProblem.USB_PERMISSION: (
        "Add the user who runs Tenkame to the video group, and restart the service.",
        "カメラを開く権限がありません。Tenkameを動かすユーザーを video グループに追加し、"
        "サービスを再起動してください。",
    ),
    CameraProblem.USB_NO_MJPEG: (
        "Choose a name that `tenkame cameras` lists, or use a camera that has MJPEG.",
        "このカメラはMJPEGで出力できません。一覧から選び直すか、MJPEG対応のカメラを使ってください。",
    ),
    CameraProblem.USB_BUSY: (
        "Close that program, or choose another camera.",
        "このカメラは、ほかのソフトかほかの卓が使っています。そちらを止めるか、別のカメラを選んでください。",
    ),
    CameraProblem.USB_UNPLUGGED: (
        "Check its cable, or choose it again.",
        "USBカメラが見つかりません。ケーブルを確かめるか、カメラを選び直してください。",
    ),
    CameraProblem.CONNECTION_REFUSED: (
        "Check the address and its port, and switch RTSP on in the camera's settings.",
        "接続を拒否されました。アドレスとポート番号を確かめ、カメラの設定でRTSPをオンにしてください。",
    ),
    CameraProblem.NO_SUCH_STREAM: (
        "Check the end of the address against the camera's manual.",
        "カメラは応答していますが、そのアドレスに映像がありません。アドレスの末尾を説明書で確かめてください。",
    ),
}
_CANNOT_START = (
    "This table cannot start ({}). Correct its `weights` or `table-log` in tenkame.toml.",
    "この卓を開始できません（{}）。tenkame.toml の weights か table-log を直してください。",
)
_CAMERA = {
    "starting": ("Connecting to the camera.", "カメラに接続しています。"),
    "no-table": (
        "The mat was not found. Aim the camera so that all of it shows, or set its corners.",
        "マットが見つかりません。マット全体が映るようにカメラを向けるか、四隅を指定してください。",
    ),
    "too-small": (
        "Tiles are under 14 px wide. Bring the camera closer, zoom in or raise its resolution.",
        "牌の幅が14ピクセル未満です。カメラを近づけるか、ズームするか、解像度を上げてください。",
    ),
    "dark": (
        "The picture is dark. Switch the lights on, and take off any lens cap.",
        "映像が真っ暗です。照明とレンズのキャップを確認してください。",
    ),
    "covered": (
        "Something hides the table. Move it, or clean the lens.",
        "卓が何かに隠れています。取り除くか、レンズを拭いてください。",
    ),
    "frozen": (
        "The picture does not change. Restart the camera, and switch off its smart codec.",
        "映像が止まっています。カメラを再起動し、スマートコーデックを切ってください。",
    ),
    "moved": (
        "The camera has moved. Aim it at the whole mat again, and tighten its mount.",
        "カメラがずれています。マット全体が映るように戻し、しっかり固定してください。",
    ),
    "mirrored": (
        "The picture is mirrored. Switch off Mirror or Flip in the camera's settings.",
        "映像が左右反転しています。カメラの設定でミラー（反転）をオフにしてください。",
    ),
    "corners": (
        "The pinned corners do not fit the mat. Pin them on its four corners, or remove them.",
        "指定した四隅がマットと合っていません。マットの四隅に合わせ直すか、指定を解除してください。",
    ),
    "too-slow": (
        "Too few frames are judged. Set the camera to 15 fps and 1080p, or watch fewer tables.",
        "判定できるコマ数が足りません。カメラを15fps・1080pにするか、卓の数を減らしてください。",
    ),
    "worker-down": (
        "This table's worker is not running. See logs/tenkame.log in the data folder.",
        "この卓の処理が動いていません。データフォルダーの logs/tenkame.log を確認してください。",
    ),
    "box-silent": (
        "The PC that watches this table is silent. Check its power, its network and the broker.",
        "この卓を見ているPCから応答がありません。電源、ネットワーク、ブローカーを確認してください。",
    ),
}


def _check(subject: Any, verdict: Any, en: str, ja: str) -> Check:
    return Check(subject=subject, verdict=verdict, en=en, ja=ja)


def table_checks(status: Status) -> list[Check]:
    if status.off:
        return [_check("camera", "poor", "This table is switched off.", "この卓は停止中です。")]
    checks = [_camera(status)]
    if status.fps is not None:
        checks.append(_frame_rate(status.fps, status))
    if (width := status.tile_px) is not None:
        found = (f"Tiles are {width:.0f} px wide.", f"牌の幅は{width:.0f}ピクセルです。")
        advice = (
            f" {_GOOD_TILE_PX} or more read better: bring the camera closer or zoom in.",
            f"{_GOOD_TILE_PX}以上が目安です。カメラを近づけるか、ズームしてください。",
        )
        good = width >= _GOOD_TILE_PX
        words = found if good else (found[0] + advice[0], found[1] + advice[1])
        checks.append(_check("tile-size", "good" if good else "poor", *words))
    return [*checks, _link(status)]


def _camera(status: Status) -> Check:
    if status.cause == "no-signal":
        return _no_picture(status.problem)
    if status.cause == "worker-down" and status.problem:
        return _check("camera", "bad", *(text.format(status.problem) for text in _CANNOT_START))
    if status.cause in _CAMERA:
        verdict = "poor" if status.cause == "starting" else "bad"
        return _check("camera", verdict, *_CAMERA[status.cause])
    if status.unpinned:
        return _check(
            "camera",
            "poor",
            "The picture's size has changed, so the pinned corners are not used. Pin them again.",
            "映像のサイズが変わったため、固定した四隅は使っていません。もう一度固定してください。",
        )
    size = "{} x {}".format(*status.size or ("?", "?"))
    return _check(
        "camera", "good", f"The mat is in view at {size}.", f"マットが映っています（{size}）。"
    )


def _no_picture(problem: str | None) -> Check:
    for known, (en, ja) in _REMEDIES.items():
        if problem and problem.startswith(known):
            return _check("camera", "bad", f"No picture: {problem}. {en}", ja)
    reason = f" ({problem})" if problem else ""
    return _check("camera", "bad", _NO_PICTURE[0].format(reason), _NO_PICTURE[1])


def _frame_rate(fps: float, status: Status) -> Check:
    tolerated = _TOLERATED_SHARE * status.frames + _TOLERATED_FRAMES
    en, ja = f"{fps:.0f} frames a second.", f"毎秒{fps:.0f}コマです。"
    if status.dropped > tolerated:
        en += " The PC cannot keep up: set the camera to 15 fps and 1080p, or watch fewer tables."
        ja += (
            "PCの処理が追いついていません。カメラを15fps・1080pにするか、卓の数を減らしてください。"
        )
    elif status.damaged > tolerated:
        en += " Many arrive broken: check the camera's cable, and use a wire in place of Wi-Fi."
        ja += (
            "壊れたコマが多く届いています。カメラのケーブルを確認し、Wi-Fiなら有線にしてください。"
        )
    elif fps < _GOOD_FPS:
        en += " Timing a draw takes 10 or more: set the camera to 15 fps, add light, or close"
        en += " other programs on the PC."
        ja += "先ヅモの判定には10以上が必要です。カメラを15fpsにするか、照明を明るくするか、"
        ja += "PCのほかのソフトを止めてください。"
    else:
        return _check("frame-rate", "good", en, ja)
    verdict = "bad" if fps < _BAD_BELOW_FPS else "poor"
    return _check("frame-rate", verdict, en, ja)


def _link(status: Status) -> Check:
    match status.link:
        case "connected" if status.link_problem:
            return _check(
                "link",
                "poor",
                f"The link answers, but {status.link_problem}.",
                "信号線は応答していますが、中央のボタンが押されたままです。接点を確認してください。",
            )
        case "connected":
            return _check("link", "good", "The link answers.", "卓の信号線は応答しています。")
        case "none":
            return _check(
                "link",
                "good",
                "There is no link, so button presses are judged by camera alone.",
                "信号線はありません。ボタンの誤操作はカメラだけで判定します。",
            )
    reason = f" ({status.link_problem})" if status.link_problem else ""
    return _check(
        "link",
        "bad",
        f"The link does not answer{reason}. Check its port, power, wiring, baud and address.",
        "卓の信号線が応答しません。ポート、電源、配線、通信速度、アドレスを確認してください。",
    )


def disk_check(folder: Path, keep_free_gb: float, tables: int) -> Check:
    free = shutil.disk_usage(folder).free / 1e9
    en, ja = f"{free:.1f} GB are free.", f"ディスクの空きは{free:.1f} GBです。"
    if free < keep_free_gb / 2:
        en += " Nothing is being recorded: make room, or lower keep.free-gb."
        ja += "録画が止まっています。空きを作るか、keep.free-gb を下げてください。"
        return _check("disk", "bad", en, ja)
    if shutil.disk_usage(folder).total / 1e9 < keep_free_gb + _GB_A_TABLE_DAY * tables:
        en += f" The disk holds less than a day: allow {_GB_A_TABLE_DAY} GB a table a day."
        ja += f"1日分の録画が入りません。1卓1日あたり{_GB_A_TABLE_DAY} GBが目安です。"
        return _check("disk", "poor", en, ja)
    return _check("disk", "good", en, ja)
