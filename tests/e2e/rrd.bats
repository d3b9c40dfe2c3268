#!/usr/bin/env bats
# The rrd sensor, on files that rrdtool makes.
load helpers

ZERO=1700000000 # a multiple of every step used here
NODE=$(hostname)

# feed FILE SOURCE AWK_EXPRESSION [ARCHIVE...]: 10-second rows up to t = 300.
feed() {
    local archives=("${@:4}")
    rrdtool create "$1" --start "$ZERO" --step 10 "DS:$2:GAUGE:25:U:U" "${archives[@]:-RRA:AVERAGE:0.5:1:100}"
    awk -v zero="$ZERO" "BEGIN { for (t = 10; t <= 300; t += 10) print zero + t \":\" ($3) }" |
        xargs rrdtool update "$1"
}

# measure FROM TO [OPTION...]: a job whose record says that it ran in this window.
measure() {
    local record=$REPETITION/__iops_status.json
    rm -rf iops-runs
    iops --plugins=none run --quiet --detach --set ext_sensors.type=rrd "${@:3}" -- true
    eventually 10 grep -sq '"closed"' "$record"
    jq ".start_epoch = $ZERO + $1 | .end_epoch = $ZERO + $2" "$record" | put "$record"
    iops resume --quiet
    expect '.status == "SUCCEEDED"'
}

# gives JOULES COVERAGE FROM TO [OPTION...]
gives() {
    measure "$3" "$4" --set 'ext_sensors.energy_path=%n.rrd' "${@:5}"
    expect "(.metrics.sensor_energy_j - $1 | fabs) < 1e-6 and (.metrics.sensor_coverage - $2 | fabs) < 1e-9"
    expect "if $2 == 1 then .probes.rrd.state == \"ok\" else .probes.rrd |
        .state == \"partial\" and .annotations.sensor_energy_j.bound == \"lower\" end"
}

# unknown_because TEXT FROM TO [OPTION...]
unknown_because() {
    measure "$2" "$3" --set 'ext_sensors.energy_path=%n.rrd' "${@:4}"
    expect '.metrics | has("sensor_energy_j") and .sensor_energy_j == null'
    contains "$(field .missing.sensor_energy_j)" "$1"
}

@test "energy is exact wherever the job starts and ends" {
    feed "$NODE.rrd" watts 100
    gives 9400 1 103 197
    gives 10000 1 100 200
    gives 1000 1 100 110
    gives 400 1 103 107
    gives 600 1 107 113
    gives 25 1 109.875 110.125
}

@test "a sensor's curve in the report keeps every step, whatever the job's length" {
    feed "$NODE.rrd" watts 't'
    # Dividing this length by a 2000th of itself gives a little more than 2000.
    measure 100 200.007 --set 'ext_sensors.energy_path=%n.rrd'
    jq '.metrics.duration_seconds = 100.007' "$REPETITION/__iops_status.json" | put "$REPETITION/__iops_status.json"
    expect '.metrics.duration_seconds == 100.007'
    iops report
    same "$(grep -oE '"cells_per_point":[0-9]+' iops-runs/run_001/report.html)" '"cells_per_point":1'
}

@test "there is no limit on watts unless one is set" {
    feed "$NODE.rrd" watts 't > 100 && t <= 200 ? 600 : 100'
    gives 56400 1 103 197
    gives 1000 0.5 90 110 --set ext_sensors.max_watts=500
    contains "$(field .probes.rrd.detail)" "outside the configured limits"
}

@test "a gap is unknown, not zero" {
    feed "$NODE.rrd" watts 't > 130 && t <= 160 ? "U" : 100'
    gives 6400 64/94 103 197
    same "$(column "$REPETITION"/__iops_rrd_power_trace_*.csv interval_s | xargs printf '%.0f ')" "7 10 10 10 10 10 7 "
    gives 7700 77/94 143 237
    gives 4700 47/94 253 347
    unknown_because "has no data" 135 155
}

@test "stale data, a wrong source and a missing or damaged file name their cause" {
    unknown_because "$NODE.rrd': No such file" 103 197
    echo text >"$NODE.rrd"
    unknown_because "$NODE.rrd" 103 197
    feed "$NODE.rrd" watts 100
    unknown_because "stale: its last update was 103 s before" 403 497
    unknown_because "no data source 'power'; it has watts" 103 197 --set ext_sensors.energy_source=power
}

@test "a job older than the fine archive uses it as far as it reaches" {
    feed "$NODE.rrd" watts 't > 270 ? 400 : 100' RRA:AVERAGE:0.5:1:8 RRA:AVERAGE:0.5:10:10
    gives 21000 1 100 280
}

@test "SLURM's ext_sensors.conf is read, as people save it" {
    feed "$NODE.rrd" only 't > 190 ? 500 : 100'
    feed "$NODE-heat.rrd" celsius 't == 150 ? 71.5 : t == 250 ? 99 : 40'
    printf '\xef\xbb\xbf# site\r\njobdata=energy NodeData=energy,temp\r\nEnergyRRA = other\r\nMaxWatt=500 # strict\r\n%s\r\n%s' \
        "EnergyPathRRD=$PWD/%n.rrd" "TempPathRRD=\"$PWD/%h-heat.rrd\"" >ext_sensors.conf
    measure 100 200 --set ext_sensors.config=ext_sensors.conf
    expect '.metrics | .sensor_energy_j == 9000 and .sensor_coverage == 0.9 and .sensor_max_temperature_c == 71.5'
    printf '\nMaxWatt=1,5\n' >ext_sensors.conf
    unknown_because "ext_sensors.conf:2: MaxWatt must be a number" 100 200 --set ext_sensors.config=ext_sensors.conf
}

@test "a live file is followed, and its last row awaited" {
    # Four rows are all that it keeps, so the job's first ones are gone by its end.
    rrdtool create live.rrd --start -5 --step 1 DS:watts:GAUGE:30:U:U RRA:AVERAGE:0.5:1:4
    while [[ ! -e stop ]]; do rrdtool update live.rrd N:250 && sleep 0.5; done 3>&- &
    iops --plugins=none run --set ext_sensors.type=rrd --set ext_sensors.energy_path=live.rrd \
        --set ext_sensors.frequency=0.5 -- sleep 6
    touch stop
    expect '.metrics | .sensor_coverage == 1 and (.sensor_energy_j / .duration_seconds / 250 - 1 | fabs) < 0.02'
}
