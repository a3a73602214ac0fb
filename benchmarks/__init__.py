"""Measurements behind the figures in docs/developer/figures.md."""
