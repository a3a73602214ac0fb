"""Rule books, and the catalogue of fouls and penalties."""
