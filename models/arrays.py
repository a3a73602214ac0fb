"""Names for the arrays that pass between OpenCV, NumPy and the networks."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# OpenCV's stubs do not carry element types through, so the names document what they cannot check.
Image: TypeAlias = NDArray[Any]  # Rows, columns and, in colour, blue-green-red.
Array: TypeAlias = NDArray[Any]
