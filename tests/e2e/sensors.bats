#!/usr/bin/env bats
# The ext_sensors plugin kind, through a test double and the SDK's example.
load helpers

setup_file() {
    build_plugin "$BATS_FILE_TMPDIR/sensor.so" "$TESTS/doubles/sensor.c"
    build_plugin "$BATS_FILE_TMPDIR/pdulog.so" "$IOPS_PREFIX/share/iops/sdk/pdulog.c"
    export IOPS_PLUGIN_PATH=$BATS_FILE_TMPDIR
}

DOUBLE=(--plugins=none --set ext_sensors.log=calls --set ext_sensors.type=sensor)

states() {
    iops show --json | jq -r '[.executions[] | .status + "/" + .probes.sensor.state] | join(" ")'
}

@test "the five operations come in order, with the job's node and times" {
    iops run "${DOUBLE[@]}" --set ext_sensors.frequency=0.2 -- sleep 1.5
    node=$(hostname)
    same "$(uniq calls | xargs)" "read_conf - step_start $node update $node step_end $node free_conf -"
    expect '.metrics | .sensor_seconds - .duration_seconds | fabs < 0.2'
}

@test "a frequency of 0 turns polling off and leaves the steps" {
    iops run "${DOUBLE[@]}" --set ext_sensors.frequency=0 -- sleep 0.5
    same "$(cut -d' ' -f1 calls | xargs)" "read_conf step_start step_end free_conf"
}

@test "a crash costs one job's reading, and no job's status" {
    iops run "${DOUBLE[@]}" --set ext_sensors.fault=crash --repetitions=3 -- true
    same "$(states)" "SUCCEEDED/failed SUCCEEDED/ok SUCCEEDED/ok"
    expect '.metrics.sensor_seconds == null and (.missing.sensor_seconds | contains("SIGKILL"))'
}

@test "a hang is ended" {
    run -3 iops run "${DOUBLE[@]}" --set ext_sensors.fault=hang --set ext_sensors.wait=0 \
        --set ext_sensors.timeout=0.5 -- sh -c 'exit 3'
    same "$(states)" "FAILED/timeout"
}

@test "later jobs run while one waits for its reading, and an interrupt ends the wait" {
    start_iops run "${DOUBLE[@]}" --set ext_sensors.fault=late --set ext_sensors.wait=600 \
        --repetitions=3 -- true
    eventually 20 statuses_are "SUCCEEDED SUCCEEDED SUCCEEDED"
    run ! grep -q step_end calls
    kill -TERM "$RUNNER"
    runner_exits 130
    same "$(states)" "SUCCEEDED/ok SUCCEEDED/ok SUCCEEDED/ok"
}

@test "a runner that is killed while it waits leaves the reading to the next" {
    start_iops run "${DOUBLE[@]}" --set ext_sensors.fault=late --set ext_sensors.wait=4 -- sleep 0.3
    eventually 20 statuses_are SUCCEEDED
    kill -KILL "$RUNNER"
    runner_exits 137
    iops resume
    expect '.probes.sensor.state == "ok" and .metrics.sensor_seconds > 0.29 and .metrics.sensor_seconds < 2'
}

@test "jobs that overlap on a node are flagged, and those in a row are not" {
    flagged='[.executions[].findings[] | select(.text | contains("other jobs of this run"))] | length'
    iops run "${DOUBLE[@]}" --repetitions=2 --parallel=2 -- sleep 1
    same "$(iops show --json | jq "$flagged")" 2
    iops run "${DOUBLE[@]}" --repetitions=3 -- sleep 0.3
    same "$(iops show --json | jq "$flagged")" 0
}

@test "the example builds alone, and its series becomes metrics" {
    # shellcheck disable=SC2016 # the job's shell expands it
    iops --plugins=none run --set ext_sensors.type=pdulog --set ext_sensors.log=pdu.log -- bash -c '
        for line in "$HOSTNAME 100" "elsewhere 900" "$HOSTNAME 300"; do
            echo "$(date +%s.%N) $line"
        done >pdu.log
        echo "9999999999 elsewhere 0" >>pdu.log'
    expect '.metrics | .pdulog_power_max == 300 and (.pdulog_power_avg - 200 | fabs) < 1e-6'
    same "$(column "$REPETITION"/__iops_pdulog_trace_*.csv hostname | uniq)" "$(hostname)"
}

@test "none turns a site's sensor off, and mistakes in the group are refused" {
    echo 'ext_sensors = { type = "sensor"; log = "calls"; };' | put "$XDG_CONFIG_HOME/iops/iops.cfg"
    iops run --set ext_sensors.type=none -- true
    expect '.probes | has("sensor") | not'
    run -2 iops run --set ext_sensors.frequncy=1 -- true
    contains "$output" "did you mean 'frequency'"
    run -2 iops run --set ext_sensors.type=sensr -- true
    contains "$output" "did you mean 'sensor'"
    echo 'ext_sensors = { fault = "late"; };' | put "$XDG_CONFIG_HOME/iops/iops.cfg"
    run -2 iops run -- true
    contains "$output" 'iops.cfg:1: `ext_sensors` names no sensor'
}
