"""Tells a red five from a plain one by the colour of its ink against the tile's own white.

The classifier sees colours as the camera gives them, so a tinted lamp or a pale picture can make
it sure of the wrong one. Each five is shown to it again with its own white made neutral.
"""

from collections.abc import Callable

import numpy as np

from models.arrays import Array, Image
from models.crops import CLASSES
from referee import RED_FIVES, kind_of

_PLAIN_CLASSES = np.array([CLASSES.index(kind_of(red)) for red in RED_FIVES])
_RED_CLASSES = np.array([CLASSES.index(red) for red in RED_FIVES])
_FACE_AREA = np.s_[9:-9, 9:-9]  # Of a crop, without the neighbours and the tile's rounded edge.
_LEAST_FIVE_ODDS = 0.05  # A crop this likely to be a five, of either colour, is classified again.
_SATURATION = 1.3  # Video washes the colour out of thin strokes.
# The weights of the two classifications' log odds, fitted by logistic regression on tinted and
# faded training crops.
_AS_SEEN, _BALANCED = 0.45, 0.69
_SUREST = 5.3  # A cap on the log odds, at 199 in 200. The fit saw too few errors to justify more.


def weigh_fives(odds: Array, crops: Array, classify: Callable[[Array], Array]) -> Array:
    """Share each crop's odds of being a five between plain and red. `classify` gives odds."""
    fives = odds[:, _PLAIN_CLASSES] + odds[:, _RED_CLASSES]
    rows = np.flatnonzero(fives.max(axis=1) > _LEAST_FIVE_ODDS)
    if len(rows) == 0:
        return odds
    again = classify(np.array([_white_balanced(crop) for crop in crops[rows]]))
    redness = _AS_SEEN * _log_odds_of_red(odds[rows]) + _BALANCED * _log_odds_of_red(again)
    red = fives[rows] / (1 + np.exp(-np.clip(redness, -_SUREST, _SUREST)))
    weighed: Array = odds.copy()
    weighed[np.ix_(rows, _RED_CLASSES)], weighed[np.ix_(rows, _PLAIN_CLASSES)] = (
        red,
        fives[rows] - red,
    )
    return weighed


def _log_odds_of_red(odds: Array) -> Array:
    log_odds: Array = np.log((odds[:, _RED_CLASSES] + 1e-9) / (odds[:, _PLAIN_CLASSES] + 1e-9))
    return log_odds


def _white_balanced(crop: Image) -> Image:
    pixels = crop[_FACE_AREA].reshape(-1, 3)
    white = pixels[pixels[:, 1] >= np.percentile(pixels[:, 1], 75)].mean(axis=0) + 1
    light = crop * (white.mean() / white)
    grey = light.mean(axis=2, keepdims=True)
    balanced: Image = np.clip(grey + (light - grey) * _SATURATION, 0, 255).astype(np.uint8)
    return balanced
