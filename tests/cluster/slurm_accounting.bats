#!/usr/bin/env bats
# SLURM with accounting, and a controller that forgets finished jobs at once.
load helpers

setup_file() {
    SLURM_CLUSTER_CONF=MinJobAge=2 start_cluster slurm slurmdbd --accounting
    [[ -z $OBSTACLE ]] || return 0
    # The shortest time limit is a minute, so this job runs beside the other tests.
    printf '#SBATCH -N3 --time=1\nsrun sleep 600\n' | start_slow_job
}

forgotten() {
    [[ -z $(as_user squeue --noheader --states=all --jobs="$1,$1") ]]
}

@test "a job on three nodes that exits 3" {
    printf '#SBATCH -N3\nsrun sleep 0.5\nexit 3\n' | script job.sh
    run -1 iops run --scheduler=slurm job.sh
    expect '.status == "FAILED" and .exit_code == 3 and .probes.resource.state == "ok"'
    traced "n1 n2 n3"
}

@test "accounting gives the verdict on jobs that squeue has forgotten" {
    iops run --scheduler=slurm --repetitions=2 --detach -- sh -c '[ "$IOPS_REPETITION" = 1 ] || exec sleep 100'
    eventually 30 statuses_are "SUCCEEDED RUNNING"
    id=$(iops show --json | jq -r '.executions[1].job_id')
    as_user scancel "$id"
    eventually 150 forgotten "$id"
    run -1 iops resume
    same "$(iops show --json | jq -c '[.executions[] | .status, .scheduler_verdict]')" '["SUCCEEDED",null,"CANCELLED","cancelled"]'
}

@test "the time limit is a timeout, with every node's trace" {
    cd "$SITE/slow"
    eventually 150 grep -q ^results: runner.log
    expect '.status == "TIMEOUT" and .scheduler_verdict == "time_limit" and .metrics.trace_duration_s > 55'
    traced "n1 n2 n3"
}
