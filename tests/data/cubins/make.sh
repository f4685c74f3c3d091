#!/usr/bin/env bash
# Compiles the cubins of this folder. Needs nvcc 13, and Triton 3.6 and 3.1 in the two folders given (pip --target).
set -eu
here=$(realpath "$(dirname "$0")") build=/tmp/samples
mkdir -p $build && cp "$here"/scale.* $build && cp -rs "$(realpath "$1")" $build/new && cp -rs "$(realpath "$2")" $build/old
cd $build

nvcc -cubin -arch=sm_90 -G scale.cu -o debug.cubin
nvcc -cubin -arch=sm_90 -G -dopt on scale.cu -o debug-optimised.cubin
nvcc -cubin -arch=sm_120 -lineinfo scale.cu -o lineinfo.cubin
export TRITON_ALWAYS_COMPILE=1
PYTHONPATH=new TRITON_DISABLE_LINE_INFO=1 python scale.py triton-no-lineinfo.cubin
PYTHONPATH=old python scale.py triton-3.1.cubin
mv ./*.cubin "$here"
