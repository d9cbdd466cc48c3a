#!/usr/bin/env bash
# The work of ./dev package, once the programs are built: package.sh ROOT CACHE PROGRAM...
# It prints the archive's path. docs/adopting.md says what is carried and what is left to the user's system.
set -euo pipefail
export LC_ALL=C

root=$1 cache=$2
shift 2
prefix=$CMAKE_PREFIX_PATH
built=$root/build/release/bin
name=orrery-$("$built/orrery" --version | cut -d' ' -f2)-linux-x86_64
work=$root/build/package
stage=$work/$name
carried=()

needed_by() {
    readelf --dynamic "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'
}

# Replaces text in a binary with text of the same length, so that nothing in it moves.
overwrite() {
    local file=$1 old=$2 new=$3
    sed -i "s|$(sed 's/[][\\.*^$|]/\\&/g' <<<"$old")|$new|g" "$file"
}

# Libraries have the environment compiled in as the place of their settings, such as the Vulkan loader's list of
# drivers. They get the system's folders instead, padded with slashes.
forget_environment() {
    local file=$1 slashes=${prefix//?/\/}
    grep -qF "$prefix" "$file" || return 0
    overwrite "$file" "$prefix/etc" "$slashes/etc"
    overwrite "$file" "$prefix/var" "$slashes/var"
    overwrite "$file" "$prefix" "${slashes:3}usr"
}

# conda-forge's ImGui links SDL2 and OpenGL for back ends that Orrery never calls. They would bring in SDL3 and an Xlib
# that hides the system's, so a library of empty functions takes their place.
drop_imgui_back_ends() {
    local library padding
    readelf --dyn-syms --wide "$1" |
        awk '$7 == "UND" && $8 ~ /^(SDL_|gl[A-Z])/ { print "void " $8 "(void) { __builtin_trap(); }" }' >"$work/stub.c"
    "$CXX" -x c -c -fPIC "$work/stub.c" -o "$work/stub.o"
    ld -shared -z noexecstack -soname libstub.so "$work/stub.o" -o "$stage/lib/libstub.so"
    for library in $(needed_by "$1" | grep -E '^lib(GL|SDL2)[.-]'); do
        padding=${library:10}
        overwrite "$1" "$library" "libstub.so${padding//?/\\x00}"
    done
}

# Copies a library and all that it needs into a folder. What the environment lacks is part of the C library.
carry() {
    local library=$1 folder=$2 next
    [[ -e $prefix/lib/$library && ! -e $stage/lib/$library && ! -e $folder/$library ]] || return 0
    carried+=("$library")
    strip --strip-unneeded "$prefix/lib/$library" -o "$folder/$library"
    [[ $library != libimgui.so ]] || drop_imgui_back_ends "$folder/$library"
    forget_environment "$folder/$library"
    for next in $(needed_by "$folder/$library"); do carry "$next" "$folder"; done
}

field() {
    sed -n "s/^ *\"$2\": \"\(.*\)\",\?\$/\1/p" "$1" | head -1
}

# Sets `texts` to the folder of a conda package's licences. They are only in the installer's cache, which may be
# emptied, so Orrery's cache keeps a copy.
find_licences() {
    local record=$1 unpacked
    texts=$cache/licences/$(basename "$record" .json)
    [[ ! -d $texts ]] || return 0
    unpacked=$(field "$record" extracted_package_dir)
    if [[ ! -d $unpacked/info ]]; then
        install_packages "$work/again" --no-deps "$(basename "$record" .json | sed -E 's/-([^-]*)-([^-]*)$/=\1=\2/')"
        unpacked=$(field "$work/again/conda-meta/$(basename "$record")" extracted_package_dir)
    fi
    [[ -d $unpacked/info/licenses ]] || fail "$(basename "$record" .json) comes without its licence"
    mkdir -p "$texts.$$"
    cp -rL "$unpacked/info/licenses/." "$texts.$$"
    mv -T "$texts.$$" "$texts"
}

add_licences() {
    local records record package texts
    # Those of the libraries, and of the headers that are compiled into the programs.
    mapfile -t records < <({
        printf '"lib/%s"\n' "${carried[@]}" | grep -lFf - "$prefix"/conda-meta/*.json
        for package in cli11 entt libvulkan-headers nlohmann_json vulkan-memory-allocator; do
            printf '%s\n' "$prefix/conda-meta/$package"-[0-9]*.json
        done
    } | sort -u)
    mkdir "$stage/licences"
    printf 'These are builds by conda-forge, whose recipes name their sources: https://conda-forge.org/packages\n\n' \
        >"$stage/licences/README.txt"
    for record in "${records[@]}"; do
        package=$(basename "$record" .json)
        printf '%-48s %s\n' "$package" "$(field "$record" license)" >>"$stage/licences/README.txt"
        package=$stage/licences/${package%-*-*}
        if [[ $package == */libgcc || $package == */libstdcxx ]]; then
            # These come with the exception alone. The linker has the text of the GPL.
            find_licences "$prefix"/conda-meta/ld_impl_linux-64-*.json
            mkdir "$package"
            cp "$texts/COPYING3" "$prefix/share/licenses/libstdc++/RUNTIME.LIBRARY.EXCEPTION" "$package"
        else
            find_licences "$record"
            cp -r "$texts" "$package"
        fi
    done
}

rm -rf "$work"
mkdir -p "$stage/bin" "$stage/lib/lavapipe"
echo 'file(RPATH_SET FILE "${PROGRAM}" NEW_RPATH "$ORIGIN/../lib")' >"$work/run_path.cmake"
for program in "$@"; do
    strip --strip-debug "$built/$program" -o "$stage/bin/$program"
    cmake "-DPROGRAM=$stage/bin/$program" -P "$work/run_path.cmake" >/dev/null
    forget_environment "$stage/bin/$program"
    for library in $(needed_by "$stage/bin/$program"); do carry "$library" "$stage/lib"; done
done
carry libvulkan.so.1 "$stage/lib"
# Apart, so that a GPU's driver and the window get the system's LLVM, libdrm and xcb.
carry libvulkan_lvp.so "$stage/lib/lavapipe"

cp -r "$root/samples/assets" "$stage/bin"
cp -r "$root/LICENSE" "$root/README.md" "$root/docs" "$stage"
add_licences

tar --create --directory "$work" --sort=name --owner=0 --group=0 --numeric-owner "$name" | gzip -4 >"$work/partial"
mv "$work/partial" "$stage.tar.gz"
find "$work" -mindepth 1 -maxdepth 1 ! -name "$name.tar.gz" -exec rm -rf {} +
echo "$stage.tar.gz"
