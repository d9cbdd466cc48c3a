#!/usr/bin/env bash
# The runs of ./dev fuzz: run.sh BUILD [TARGET [SECONDS [LIBFUZZER ARGS]]]
set -euo pipefail

build=$1 targets=${2:-all} seconds=${3:-600}
shift $(($# < 3 ? $# : 3))
[[ $targets != all ]] || targets="gltf scene_text scene_binary cells recording"

# Each input is written to files, so they are kept in memory if the system allows.
ORRERY_FUZZ_SCRATCH=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
trap 'rm -rf "$ORRERY_FUZZ_SCRATCH"' EXIT
export ORRERY_FUZZ_SCRATCH UBSAN_OPTIONS=print_stacktrace=1

for target in $targets; do
    corpus=$build/corpus/$target
    inputs=("$corpus")
    [[ ! -f ${1:-} ]] || inputs=() # A finding to repeat.
    mkdir -p "$build/findings"
    ORRERY_FUZZ_TARGET=$target ORRERY_FUZZ_CORPUS=$corpus "$build/bin/orrery-fuzz" -max_total_time="$seconds" \
        -max_len=65536 -timeout=60 -print_final_stats=1 -artifact_prefix="$build/findings/$target-" "${inputs[@]}" "$@"
done
