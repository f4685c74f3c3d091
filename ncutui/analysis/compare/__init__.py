"""Runs side by side: which kernel is which, what changed, and the gate for CI."""
