"""Launches in the order of the program: what each does to its tensors, and the rules that see many at once."""
