#!/usr/bin/env bash
# Usage: record.sh ARCHIVE [SECONDS]
# Profiles each program again and again, unchanged and with one main kernel slowed in turn. Needs a GPU, nvcc and ncu.
set -u
archive=$(realpath -m "$1") seconds=${2:-160} build=$(mktemp -d)
cp "$(dirname "$0")"/*.cu "$build" && cd "$build" && mkdir runs || exit

nvcc -O3 -arch=native solver.cu -o solver &
nvcc -O3 -arch=native ranker.cu -o ranker
wait

# Usage: record PROGRAM RUN [SLOWED...]
record() {
    local program=$1 run=$2; shift 2
    local slowed=("$@") variant
    for variant in unchanged "${slowed[run % $#]}"; do
        ncu --clock-control none --metrics gpu__time_duration.sum --print-units base --csv "./$program" "$variant" \
            >"runs/$program-$(printf %03d "$run")-$variant.csv"
    done
}
for ((run = 0; run < 100 && SECONDS < seconds; run++)); do
    record solver $run smooth react residual
    record ranker $run embed dense activate count
done
tar -C runs --owner 0 --group 0 -cJf "$archive" .
echo "$run rounds in $SECONDS s"
