"""Finds the mat, maps pixels to millimetres, and says when the table cannot be seen."""
