#!/usr/bin/env bash
# Unpacks Debian's arm64 packages into FOLDER/root, for cross-compiling and for qemu-aarch64 -L.
# It needs no privileges, and leaves the machine's own packages and architectures alone.
#
# Usage: sysroot.sh FOLDER LIBRARY_PACKAGE...
set -euo pipefail

folder=$(realpath -m "$1")
shift
libraries=(libstdc++-12-dev "$@")
# Most of what these depend on is tools and desktop libraries, which would double the download.
bare_packages=(llvm-22-dev openjdk-17-jre-headless openjdk-17-jdk-headless)

root=$folder/root
state=$folder/apt
contents="${libraries[*]} ${bare_packages[*]}"
[[ ! -f $folder/contents || $(<"$folder/contents") != "$contents" ]] || exit 0

apt_get() {
  apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)" \
    -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state" "$@"
}

echo "Unpacking Debian's arm64 packages into $root"
rm -rf "$folder/contents" "$state"
mkdir -p "$root" "$state"/{lists,archives}/partial
touch "$state/status"
apt_get update
apt_get install -y --download-only --no-install-recommends "${libraries[@]}"
(cd "$state/archives" && apt_get download "${bare_packages[@]}")
printf '%s\0' "$state"/archives/*.deb | xargs -0 -P "$(nproc)" -I {} dpkg-deb --extract {} "$root"
rm -rf "$state"

# Absolute links must stay inside. The rest, such as the JDK's certificates, are the same for every CPU.
find "$root" -type l -lname '/*' -printf '%p\0%l\0' | while read -rd '' link && read -rd '' target; do
  [[ ! -e $root$target ]] || ln -sfnr "$root$target" "$link"
done
echo "$contents" >"$folder/contents"
