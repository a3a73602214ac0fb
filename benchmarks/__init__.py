"""Measurements behind the figures in docs/figures.md."""
