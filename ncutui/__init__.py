"""An unofficial terminal explorer for CUDA kernel profiles."""
