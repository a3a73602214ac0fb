"""Everything the page says, in Japanese and English."""

from typing import Literal

Language = Literal["ja", "en"]

_PHRASES = {
    "title": ("天カメ", "Tenkame"),
    "incidents": ("要確認の場面", "Incidents"),
    "none": ("反則は見つかりませんでした。", "No foul was found."),
    "advice": (
        "表示は提案です。映像を確かめて、スタッフが判断してください。",
        "These are suggestions. Watch the clip, and decide for yourself.",
    ),
    "demo": (
        "シミュレーターで作った映像です。判定は、起動時にこの映像から行いました。",
        "This is a simulated table. Its video was judged when the demo started.",
    ),
    "blind": ("見えていなかった時間（判定なし）", "Not seen, so not judged"),
    "hand": ("{}局目", "Hand {}"),
    "seconds": ("{:.2f}秒", "{:.2f} s"),
    "penalty": ("罰則の目安", "Suggested penalty"),
    "moments": ("決め手の瞬間", "Deciding moments"),
    "slow": ("スロー再生", "Slow motion"),
    "mended": ("その後、並べ直されました。", "The row was put right afterwards."),
    "sure": ("確実", "Sure"),
    "review": ("要確認", "Review"),
    "seat-0": ("画面下の席", "Bottom seat"),
    "seat-1": ("画面右の席", "Right seat"),
    "seat-2": ("画面上の席", "Top seat"),
    "seat-3": ("画面左の席", "Left seat"),
    "seat-None": ("席は不明", "Seat unknown"),
    "six-per-row": ("6枚切り違反", "Six per row"),
    "premature-draw": ("先ヅモ", "Premature draw"),
    "button-press": ("ボタンの誤操作", "Button press"),
    "seventh-tile": ("捨て牌の同じ段に7枚目が置かれました。", "A seventh tile was put in a row."),
    "short-row": (
        "6枚並ぶ前に、捨て牌の次の段が始まりました。",
        "A new row was begun before the last one had six tiles.",
    ),
    "early-draw": (
        "前の人の捨て牌が卓に着く前に、山から牌が取られました。",
        "A tile left the wall before the previous discard had landed.",
    ),
    "centre-opened": (
        "局の途中で中央のボタンが押され、卓が開きました。",
        "The centre was opened while the hand was being played.",
    ),
    "pressed-only": (
        "局の途中で中央のボタンが押されました。卓は開いていません。",
        "The centre button was pressed in mid-hand, but nothing opened.",
    ),
    "warning": ("注意", "Warning"),
    "no-calls": ("この局は出和了・鳴きなし", "No ron or calls for this hand"),
    "dead-hand": ("和了放棄", "Dead hand"),
    "deposit": ("供託", "Deposit"),
    "chombo": ("チョンボ", "Chombo"),
    "bust": ("トビ", "Bust"),
    "staff": ("スタッフの判断", "Staff decide"),
    "tsumo": ("牌が山を離れた", "Tile left the wall"),
    "dahai": ("捨て牌が着いた", "Discard landed"),
    "console-touch": ("中央に指が触れた", "Fingers on the console"),
    "centre-button": ("ボタンが押された", "Button pressed"),
    "centre-open": ("卓が開いた", "Centre opened"),
}


def wording(language: Language) -> dict[str, str]:
    return {key: phrases[language == "en"] for key, phrases in _PHRASES.items()}


def preferred_language(accept_language: str) -> Language:
    """Browsers list their languages best first."""
    tags = (tag.strip().lower()[:2] for tag in accept_language.split(","))
    return "en" if next((tag for tag in tags if tag in ("ja", "en")), "ja") == "en" else "ja"
