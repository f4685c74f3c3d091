"""Finds and runs rules, ours and Nsight Compute's scripts, and gathers what they say."""
