"""Makes the two networks from a data folder."""

from models.training.errors import DataError
from models.training.pipeline import train

__all__ = ["DataError", "train"]
