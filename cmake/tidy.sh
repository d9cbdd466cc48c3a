#!/usr/bin/env bash
# The clang-tidy of ./dev lint, from the project's root: tidy.sh LINTERS MEMORY FILE...
#
# A file that has passed is remembered in the folder MEMORY by a hash of the linter, its settings, the file's flags and
# all that it includes, and is passed over until one of those changes.
set -euo pipefail

linters=$1 memory=$2
shift 2
work=build/lint

# Parsing takes most of the time. A file gets the first of these sets precompiled that it includes whole anyway, so an
# include that it lacks is still found.
world="entt/entity/registry.hpp glm/gtc/quaternion.hpp"
schedule="$world chrono filesystem format mutex"
header_sets="$schedule gmock/gmock.h,$world gmock/gmock.h,$schedule,$world,gmock/gmock.h,filesystem functional memory"

# Left alone, clang would read the system's standard library instead of the compiler's.
flags="--no-default-config --sysroot=$("$CXX" -print-sysroot) -Wno-unknown-warning-option -fno-caret-diagnostics"
flags+=" --gcc-install-dir=$(dirname "$("$CXX" -print-libgcc-file-name)") -pthread"

# The build's commands for the files that are asked for, with assertions on, without GCC's precompiled headers, and
# as alike as clang's need them to be.
write_commands() {
    printf '%s\n' "$@" | awk -v root="$PWD/" -v compiler="$linters/clang++-22 $flags" '
        NR == FNR { wanted["\"" root $0 "\","]; next }
        $1 == "\"directory\":" { directory = $0 }
        $1 == "\"command\":" {
            gsub(/ -Winvalid-pch| -include [^ ]*cmake_pch.hxx| -DNDEBUG| -O[012]/, "")
            gsub(/ -m(avx2|bmi|popcnt|lzcnt|f16c)/, "") # Jolt asks for these, and -march has them.
            $2 = "\"" compiler
            command = $0
        }
        $1 == "\"file\":" && (file = substr($0, index($0, ":") + 2)) in wanted {
            delete wanted[file]
            sub(/,$/, "", file)
            printf "%s{\n%s\n%s\n\"file\": %s}\n", count++ ? "," : "[", directory, command, file
        }
        END { print count ? "]" : "[]" }' - build/release/compile_commands.json >$work/compile_commands.json
}

# Writes all that each file's result depends on to inputs/, and prints the file with the number of its header set.
list_inputs() {
    "$linters/clang-scan-deps" -compilation-database $work/compile_commands.json -j "$CMAKE_BUILD_PARALLEL_LEVEL" |
        sed -E 's/ ?\\$//; s/^ +//; s/\\ /\x01/g; s/ /\n/g; s/\x01/ /g' >$work/includes
    grep -v ':$' $work/includes | sort -u | xargs -r -d '\n' sha256sum >$work/hashes
    awk -v root="$PWD" -v work=$work -v sets="$header_sets" -v settings="$(cat .clang-tidy "$0" | sha256sum)" '
        function anywhere(text, at) {
            while ((at = index(text, root))) text = substr(text, 1, at - 1) substr(text, at + length(root))
            return text
        }
        function finish(number, names, name, whole) {
            if (!source) return
            for (number = 1; number <= set_count; ++number) {
                whole = command[source] !~ /-fno-rtti/
                split(set[number], names, " ")
                for (name in names) whole = whole && (names[name] in included)
                if (whole) break
            }
            close(output)
            print substr(source, length(root) + 2) "\n" (whole ? number : 0) "\n" output
            split("", included)
            source = ""
        }
        BEGIN { set_count = split(sets, set, ",") }
        FILENAME ~ /json$/ { if ($1 == "\"command\":") last = $0; else if ($1 == "\"file\":") command[substr($0, 10, length($0) - 11)] = last; next }
        FILENAME ~ /hashes$/ { hash[substr($0, 67)] = $1; next }
        /:$/ { finish(); next }
        !source { source = $0; output = work "/inputs/" ++files; print settings anywhere(command[source]) >output }
        { print hash[$0], anywhere($0) >output; name = $0; sub(/.*\/include\/(c\+\+\/)?/, "", name); included[name] }
        END { finish() }' $work/compile_commands.json $work/hashes $work/includes
}

check() {
    local file=$1 set=$2 key precompiled=()
    key=$(sha256sum <"$3") || return 1
    key=${key:0:40}
    [[ ! -e $memory/$key ]] || return 0
    if ((set > 0)); then
        precompiled=(--extra-arg=-include-pch --extra-arg="$PWD/$work/$set.pch")
        (
            flock 3
            [[ -e $work/$set.pch ]] || "$linters/clang++-22" $flags $target_flags -fpch-instantiate-templates \
                -x c++-header "$work/$set.h" -o "$work/$set.pch"
        ) 3<"$work/$set.h" || return 1
    fi
    "$linters/clang-tidy" -p $work --quiet "${precompiled[@]}" "$file" && touch "$work/passed/$key"
}

# A file that is compiled in a batch is linted in that.
unit_of() {
    grep -lxF "#include \"$1\"" /dev/null "${batches[@]}" || echo "$1"
}

# misc-unused-using-decls looks only at the file that is compiled, and so at none of a batch.
check_usings() {
    awk 'function finish(name) {
             for (name in declared)
                 if (!(name in used)) { print declared[name] ": error: using " name " is unused"; failed = 1 }
             split("", declared)
             split("", used)
         }
         FNR == 1 { finish() }
         /^using [A-Za-z0-9_:]+;$/ { name = $2; gsub(/.*:|;/, "", name); declared[name] = FILENAME ":" FNR; next }
         { for (count = split($0, words, /[^A-Za-z0-9_]+/); count; --count) used[words[count]] }
         END { finish(); exit failed }' "$@" >&2
}

check_usings "$@" || failed=1
mapfile -t batches < <(grep -oP '"file": "\Q'"$PWD"'/\E\K.*/Unity/[^"]*' build/release/compile_commands.json)
mapfile -t units < <(for file in "$@"; do unit_of "$file"; done | sort -u)
set -- "${units[@]}"
exec 4>$work.lock && flock 4
rm -rf $work
mkdir -p $work/inputs $work/passed "$memory"
write_commands "$@"
IFS=, read -ra sets <<<"$header_sets"
for number in "${!sets[@]}"; do tr ' ' '\n' <<<"${sets[number]}" | sed 's/.*/#include <&>/' >$work/$((number + 1)).h; done
target_flags="-isystem $CMAKE_PREFIX_PATH/include -O3 -std=c++20 -ffp-contract=off -march=x86-64-v3"
list_inputs >$work/jobs
(($(wc -l <$work/jobs) == 3 * $#)) || { echo "dev: not every one of these files is in the build: see $work/jobs" >&2 && exit 1; }
export linters memory work flags target_flags
export -f check
xargs -r -d '\n' -n 3 -P "$CMAKE_BUILD_PARALLEL_LEVEL" bash -c 'check "$@"' check <$work/jobs || failed=1
# A file that was edited meanwhile may have passed with other bytes than were hashed.
! sha256sum --check --status $work/hashes || cp -r $work/passed/. "$memory"
exit "${failed:-0}"
