"""From pixels to sightings of tiles, arms, walls and sticks."""
