#!/bin/sh
# Generate ./configure. A release tarball already has it.
set -eu
cd "$(dirname "$0")"
mkdir -p build-aux/m4
autoreconf --install
# configure removes core dumps, and would complain each time that core/ is a folder.
sed -i 's/rm -f core /rm -f /' configure
