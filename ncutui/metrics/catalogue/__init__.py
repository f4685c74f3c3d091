"""The quantities that ncutui knows, by the part of the GPU that they describe."""
