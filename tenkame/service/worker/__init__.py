"""The process that watches one table, and its supervision."""
