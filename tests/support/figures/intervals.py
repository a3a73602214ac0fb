"""Formats counts as proportions with their confidence intervals."""

from math import floor, sqrt

_Z = 1.96  # For 95%.


def interval(part: int, whole: int) -> tuple[float, float]:
    """Wilson's 95% interval for a proportion, which is valid even at 0% and 100%."""
    middle = (part + _Z**2 / 2) / (whole + _Z**2)
    spread = _Z * sqrt(part * (whole - part) / whole + _Z**2 / 4) / (whole + _Z**2)
    return max(middle - spread, 0.0), min(middle + spread, 1.0)


def share(part: int, whole: int) -> str:
    """Like "290 of 292 (99.31%; 97.54 to 99.81)". The share is rounded down."""
    if not whole:
        return "none to find"
    low, high = interval(part, whole)
    percent = floor(10_000 * part / whole) / 100
    return f"{part:,} of {whole:,} ({percent:.2f}%; {100 * low:.2f} to {100 * high:.2f})"
