"""What is open, chosen and compared."""
