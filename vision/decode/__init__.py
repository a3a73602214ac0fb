"""Decodes a hand's observations into events.

A "story" is one possible account of the hand, and the search finds the cheapest. A "face" is a
face-up tile that the camera saw. A "landing" is a face that came to a river, and may be a discard.
A "take" is a change at a wall, and may be a draw. An "opening" is a row of faces laid open at a
player's edge. A story "explains" an observation if one of its moves accounts for it.
"""
