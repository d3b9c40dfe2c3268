# shellcheck shell=bash
# Read by the job's bash through BASH_ENV. Keeps a file up to date with the script's exported
# environment, so that version commands see the modules that the script loaded.
# It uses builtins only. The "$_" arguments keep that variable as the script left it.
__iops_out=$IOPS_SNAPSHOT __iops_mode=$IOPS_HOOK_MODE __iops_seen=
export -n __iops_out __iops_mode
if [[ ${IOPS_BASH_ENV-} ]]; then
    export BASH_ENV=$IOPS_BASH_ENV
    # shellcheck source=/dev/null
    if [[ -r $BASH_ENV ]]; then . "$BASH_ENV"; fi
else
    unset BASH_ENV
fi
unset IOPS_SNAPSHOT IOPS_BASH_ENV IOPS_HOOK IOPS_HOOK_MODE

__iops_save() {
    [[ $BASHPID == "$$" ]] || return 0
    __iops_seen=${PATH-}:${LD_LIBRARY_PATH-}:${LOADEDMODULES-}:${PWD-}
    case $BASH_COMMAND in
    *trap\ *RETURN* | *trap\ *DEBUG*) set +T ;;
    export\ * | unset\ *) __iops_seen= ;;
    esac
    export -n __iops_seen
    {
        declare -px
        declare -fx
        printf 'cd %q\n#end\n' "${PWD-}"
    } >|"$__iops_out" || :
}
export -nf __iops_save

trap '{ __iops_save "$_"; } 2>/dev/null' EXIT

# The script's own EXIT trap would replace the one above, and exec would skip it. This trap sees
# both coming, at some tens of microseconds for each command.
if [[ $__iops_mode == full ]]; then
    set -T
    trap '{ case $BASH_COMMAND in
        *exec\ *|exit*|*trap\ *|export\ *|unset\ *) __iops_save "$_" ;;
        *) [[ ${PATH-}:${LD_LIBRARY_PATH-}:${LOADEDMODULES-}:${PWD-} == "$__iops_seen" ]] ||
           __iops_save "$_" ;;
        esac; } 2>/dev/null' DEBUG
fi
