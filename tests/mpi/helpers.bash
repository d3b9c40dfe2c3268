# shellcheck shell=bash
# Shared by the tests of the MPI tracer. MPI is openmpi or mpich.
load "$(dirname "${BASH_SOURCE[0]}")/../e2e/helpers"

export MPI=${MPI:-openmpi} PROGRAMS=$TESTS/mpi/programs
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_btl=self,vader \
    OMPI_MCA_pml=ob1 OMPI_MCA_oob_tcp_if_include=lo UCX_TLS=self,sm UCX_LOG_LEVEL=error HYDRA_IFACE=lo

setup() {
    if [[ ! -e $IOPS_PREFIX/lib/iops/mpi/$MPI.so ]] || ! command -v "mpicc.$MPI" >/dev/null; then
        cannot_run "needs Debian's $MPI; run ./setup.sh deps mpi"
    fi
    enter_sandbox
}

# program NAME [FLAG...]: build it as ./NAME.
program() {
    "mpicc.$MPI" -pthread -w -o "$1" "$PROGRAMS/$1.c" "${@:2}"
}

# traced RANKS COMMAND...
traced() {
    iops --plugins=pmpi run --quiet -- "mpirun.$MPI" -n "$@"
}

# profile JQ: of the first launch of the last run. In it, `calls` are PS_Default's.
profile() {
    jq -rc "def calls: .profiles[0].calls; .launches[0] | $1" "$(field .dir)/__iops_mpi.json"
}

# Each call as NAME=COUNT/BYTES, and /BYTES_RECEIVED if it has that.
tally() {
    profile '[calls | to_entries | sort_by(.key)[] | "\(.key[4:])=" +
        ([.value | .count, .bytes, .bytes_received | values | tostring] | join("/"))] | join(" ")'
}

# near METRIC VALUE: within 5 %.
near() {
    expect "$1 / $2 | . > 0.95 and . < 1.05" || { echo "expected $2" && return 1; }
}
