"""What metrics are called and what they mean. Code elsewhere asks for a quantity, and never for a raw name."""
