"""Reads the tiles in a still photo."""
