#!/usr/bin/env bash
# Records the samples and the tests' reports into the folder given, with what ncu printed.
# Needs a GPU, nvcc, ncu, PyTorch and Triton. Pack each report with `zstd -19 --long=23`.
# Of the Triton report keep only the matmul launch: the other embeds a file of Triton's.
set -u
out=$(realpath -m "$1") build=/tmp/samples
mkdir -p "$out" $build && cp "$(dirname "$0")"/* $build && cd $build || exit

compile() { nvcc -arch=sm_90 -O3 -lineinfo "$@"; }
compile zoo.cu -o zoo & compile pairs.cu -o pairs & compile image.cu -o image &
compile -DFIXED image.cu -o image-fixed & nvcc -arch=sm_90 -O3 zoo.cu -o zoo-plain &
wait

record() {
    local name=$1; shift
    timeout 150 ncu --clock-control none -f -o "$name" "$@" >"$out/$name.log" 2>&1
    echo "$name: exit $?"
    mv "$name.ncu-rep" "$out"
}
full=(--set full --import-source yes)
record zoo "${full[@]}" --nvtx -s 1 ./zoo
record before "${full[@]}" ./image
record after "${full[@]}" ./image-fixed
record basic ./zoo

record pairs --set full ./pairs
record no-rules "${full[@]}" --apply-rules no -s 1 ./zoo pair
record no-source --set full -s 1 ./zoo pair
record no-lineinfo --set full -s 1 ./zoo-plain pair
record range --set detailed --replay-mode range ./zoo range
record graph --set detailed --graph-profiling graph ./zoo graph
record crash ./zoo crash
record triton "${full[@]}" --call-stack-type native --call-stack-type python -k 'regex:column_sum|matmul' python tiles.py

# Pack each trace with `gzip -9n`. The tables are key_averages(), of which the tests keep the operators with GPU time.
python train.py trace "$out/train.json" >"$out/train.tsv"
python train.py compile trace "$out/train-compile.json" >"$out/train-compile.tsv"
record train "${full[@]}" --nvtx --kernel-name-base demangled -k 'regex:\bto_rows\b' -c 1 --kill yes python train.py
record train-step --profile-from-start off --nvtx --import-sass no --set basic \
    --metrics dram__bytes_read.sum,dram__bytes_write.sum python train.py ranges
