"""Backups, deletion of old data, health checks and metrics."""
