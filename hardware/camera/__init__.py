"""Live cameras and their continuous recording."""
