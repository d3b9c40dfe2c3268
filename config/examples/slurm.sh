#!/bin/bash
#SBATCH --nodes={{ nodes }} --ntasks-per-node=1
set -e
export LC_ALL=C

echo "hosts: $(iops each-node -- hostname | sort -u | wc -l)"
# shellcheck disable=SC2016 # each node has its own IOPS_NODE
iops each-node -- sh -c 'dd if=/dev/zero of="data.$IOPS_NODE" bs=1M count={{ mib }} conv=fsync'
rm data.*
