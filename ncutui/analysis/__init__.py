"""Grouping, filtering, comparing and judging launches."""
