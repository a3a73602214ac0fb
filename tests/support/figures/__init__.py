"""Test cases with known truth, and the scoring of results against it."""
