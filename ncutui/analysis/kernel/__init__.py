"""The arithmetic of one launch: utilisation, stalls, traffic, roofline and gain."""
