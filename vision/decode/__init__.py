"""From sightings to the events of a hand."""
