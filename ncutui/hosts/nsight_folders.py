"""Where Nsight Compute is usually installed."""

# In order of preference. A toolkit's `bin` has only a script that leads to its Nsight Compute.
INSTALL_FOLDERS = (
    "$CUDA_HOME/bin",
    "$CUDA_HOME/nsight?compute*",
    "$CUDA_PATH/bin",
    "$CUDA_PATH/nsight?compute*",
    "/usr/local/cuda/bin",
    "/usr/local/cuda/nsight?compute*",
    "/opt/nvidia/nsight-compute/*",
    "/usr/local/NVIDIA-Nsight-Compute*",
    "/usr/local/cuda-*/bin",
    "/usr/local/cuda-*/nsight?compute*",
    "/opt/cuda/bin",
    "/opt/cuda/nsight?compute*",
    "/opt/nvidia/hpc_sdk/*/*/compilers/bin",
    "$CONDA_PREFIX/nsight?compute*",
    "~/NVIDIA-Nsight-Compute*",
)
