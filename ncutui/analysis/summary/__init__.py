"""Many launches at once: their names, rows, filters and ranges."""
