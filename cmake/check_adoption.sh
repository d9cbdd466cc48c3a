#!/usr/bin/env bash
# The work of ./dev adopt, once the package is written: check_adoption.sh ROOT
# It uses Orrery in each of the ways that docs/adopting.md offers.
set -euo pipefail

root=$1
release=$root/build/release
# Within the checkout, where ccache makes paths relative, so that another clone finds the same objects.
work=$root/build/adopt
elsewhere=$(mktemp -d)
trap 'rm -rf "$elsewhere"' EXIT

fail() {
    echo "dev: $*" >&2
    exit 1
}

# Shows what a command printed only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || fail "$* failed:"$'\n'"$output"
}

hash_of() {
    "$@" --headless --json | grep -oP '"state_hash": *"\K[0-9a-f]{16}' || fail "no state hash from: $*"
}

try_package() {
    local unpacked=$elsewhere/un\ packed program arguments packaged built
    mkdir "$unpacked"
    tar --extract --file "$root"/build/package/orrery-*.tar.gz --directory "$unpacked" --strip-components 1
    ! grep -rlF "$CMAKE_PREFIX_PATH" "$unpacked" || fail "these files of the package name the environment"
    cd "$elsewhere"
    local bare=(env -i LD_DEBUG=libs "LD_DEBUG_OUTPUT=$elsewhere/loaded")
    for program in "$unpacked"/bin/*; do
        [[ -f $program ]] || continue
        case ${program##*/} in
        orrery) arguments=(run "$unpacked/bin/assets/ship.gltf") ;;
        openworld) arguments=(--cells 4 --view 48 --world cells) ;;
        crowd | swarm) arguments=(--count 500) ;;
        *) arguments=() ;;
        esac
        packaged=$(hash_of "${bare[@]}" "$program" "${arguments[@]}" --ticks 30)
        built=$(hash_of "$release/bin/${program##*/}" "${arguments[@]}" --ticks 30)
        [[ $packaged == "$built" ]] || fail "${program##*/} gives $packaged in the package and $built in the build"
    done
    quietly "${bare[@]}" "$unpacked/bin/arena" --headless --edit --ticks 2 --size 640x360 --screenshot editor.png
    [[ -s editor.png ]] || fail "the packaged editor drew no picture"
    ! grep -hF -e "$CMAKE_PREFIX_PATH" -e "$root/" loaded.* || fail "the package looked for libraries in the build"
    cd "$root"
}

configure_on_install() {
    quietly cmake --install "$release" --prefix "$work/first"
    mv "$work/first" "$work/install"
    ! grep -rlF -e "$CMAKE_PREFIX_PATH" -e "$root/" "$work/install/lib/cmake" || fail "these files cannot be moved"
    quietly "$work/install/bin/orrery" new "$work/game"
    quietly cmake -S "$work/game" -B "$work/installed" -G Ninja -DCMAKE_COMPILE_WARNING_AS_ERROR=ON
    grep -qxF "orrery_DIR:PATH=$work/install/lib/cmake/orrery" "$work/installed/CMakeCache.txt" ||
        fail "the game found another Orrery than the install"
}

# Unoptimised, which is quickest to compile, and has the assertions on.
configure_smallest_fetched() {
    local off=(-DORRERY_{WITH_{ASSIMP,IMAGES,JOLT,LUA,VULKAN},BUILD_HEADER_TOOL}=OFF)
    quietly cmake -S "$work/game" -B "$work/fetched" -G Ninja "${off[@]}" \
        "-DORRERY_GIT_URL=file://$root" "-DORRERY_GIT_TAG=$(git -C "$root" rev-parse HEAD)" \
        "-DORRERY_HEADER_TOOL_PROGRAM=$release/bin/orrery-headertool" \
        -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O0 -DCMAKE_UNITY_BUILD_RELOCATABLE=ON \
        -DORRERY_PRECOMPILE=ON -DORRERY_WARNINGS_AS_ERRORS=ON
    ! grep -iE '^(ORRERY_)?(assimp|clang|glfw3|glslc|imgui|implot|inja|jolt|jpeg|lua|png|vulkan)\w*:(FILE)?PATH' \
        "$work/fetched/CMakeCache.txt" || fail "the smallest build looked for these"
}

# Side by side, because a game's own steps wait for each other and leave cores idle.
build_games() {
    local status=0
    quietly cmake --build "$work/installed" &
    local first=$!
    (quietly cmake --build "$work/fetched" --target game) || status=1
    wait $first || status=1
    return $status
}

compare_games() {
    local installed fetched
    installed=$(hash_of "$work/installed/game" --ticks 200 --save "$work/game.scene.json")
    fetched=$(hash_of "$work/fetched/game" --ticks 200)
    grep -q Bouncing "$work/game.scene.json" || fail "the game's own component is not in its save"
    [[ $installed == "$fetched" ]] || fail "the game gives $installed on the install and $fetched on the smallest build"
    echo "Both builds of the new project give $installed."
}

rm -rf "$work"
mkdir -p "$work"
for step in try_package configure_on_install configure_smallest_fetched build_games compare_games; do
    echo "-- ${step//_/ } (at $SECONDS s)"
    $step
done
