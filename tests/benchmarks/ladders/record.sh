#!/usr/bin/env bash
# Usage: record.sh FOLDER SET...
# Records each set's CUDA and Triton programs into the folder. Needs a GPU, nvcc, ncu, PyTorch and Triton.
# Each program gets a full report, one of the default set, and one of times alone: a gain is from the median of three.
# Source is not imported, as that would embed CUDA's and Triton's own files.
set -u
out=$(realpath -m "$1") build=/tmp/ladders
shift
mkdir -p "$out" $build && cp "$(dirname "$0")"/*.{cu,cuh,py} $build && cd $build || exit

for set in "$@"; do
    nvcc -O3 -lineinfo -arch=native "$set.cu" -o "$set" &
    [ -f "$set.py" ] && python "$set.py" >"$out/$set-triton.checks" 2>&1 &  # This also fills Triton's cache.
done
wait

record() {
    local name=$1; shift
    ncu --clock-control none -f -o "$out/$name" --set full "$@" >"$out/$name.log" 2>&1
    ncu --clock-control none -f -o "$out/$name-basic" "$@" >/dev/null 2>&1
    ncu --clock-control none -f -o "$out/$name-times" --metrics gpu__time_duration.sum "$@" >/dev/null 2>&1
    echo "$name: exit $? after $SECONDS s"
}
for set in "$@"; do
    record "$set" "./$set"
    if [ -f "$set.py" ]; then record "$set-triton" -k regex:^tl_ python "$set.py"; fi
done
