"""Video and photo files, and decoded frames."""
