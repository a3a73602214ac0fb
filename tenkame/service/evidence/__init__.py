"""Clips, key frames and hand videos, cut from the recordings."""
