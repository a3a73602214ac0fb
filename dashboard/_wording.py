"""What the page says in Japanese and English, apart from the referee's words for fouls."""

from referee import Language

_PHRASES = {
    "title": ("天カメ", "Tenkame"),
    "incidents": ("検出された反則", "Incidents"),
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
    "tsumo": ("牌が山を離れた", "Tile left the wall"),
    "dahai": ("捨て牌が着いた", "Discard landed"),
    "reach": ("リーチ", "Riichi"),
    "chi": ("チー", "Chi"),
    "pon": ("ポン", "Pon"),
    "daiminkan": ("大明槓", "Open kan"),
    "ankan": ("暗槓", "Closed kan"),
    "kakan": ("加槓", "Added kan"),
    "hora": ("倒牌", "Hand laid open"),
    "ryukyoku": ("流局", "Drawn hand"),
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
