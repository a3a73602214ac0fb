"""`tenkame serve`: a worker for each table, and what runs between them and the archive."""
