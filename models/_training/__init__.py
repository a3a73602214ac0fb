"""Makes the two networks from a data folder."""

from models._training._pipeline import train
from models._training._sources import DataError

__all__ = ["DataError", "train"]
