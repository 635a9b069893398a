# shellcheck shell=bash
# unpack_system NAME [PACKAGE...] sets `system` to a folder with Debian's libraries for Arm: the
# build's, and those named. They are only unpacked, so the machine's own stay as they are.
unpack_system() {
  local libraries target link
  system=${XDG_CACHE_HOME:-$HOME/.cache}/tokserve-arm/$1
  ./dev install g++-aarch64-linux-gnu mmdebstrap qemu-user
  libraries=$({ ./dev packages && printf '%s\n' "${@:2}"; } | grep -E -- '-dev$|^catch2$' | paste -sd,)
  if [[ $(cat "$system/installed.txt" 2>/dev/null) != "$libraries" ]]; then
    rm -rf "$system" && mkdir -p "$system"
    mmdebstrap --quiet --variant=extract --architectures=arm64 --include="$libraries" bookworm "$system"
    # Links such as libz.so name their targets from the root.
    find "$system/usr/lib" -type l -lname '/*' -printf '%l\0%p\0' |
      while read -rd '' target && read -rd '' link; do ln -sfn "$system$target" "$link"; done
    echo "$libraries" >"$system/installed.txt"
  fi
  export PKG_CONFIG_SYSROOT_DIR=$system
  export PKG_CONFIG_LIBDIR=$system/usr/lib/aarch64-linux-gnu/pkgconfig:$system/usr/share/pkgconfig
}
