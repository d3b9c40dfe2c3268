#!/usr/bin/env bats
# What every release must still load: plugins of ABI 1.0, and runs and caches of format 1. The
# fixtures are never changed; a new version adds its own.
load helpers

use_stored_runs() {
    cp -r --no-preserve=mode "$TESTS/fixtures/format-1/." .
    # Their runners are long gone, which git cannot record.
    find iops-runs -type f -exec touch -d @0 {} +
}

@test "the headers have only grown since ABI 1.0" {
    "$TESTS/e2e/only_grown.py" "$TESTS/fixtures/abi-1.0" "$IOPS_PREFIX/include"
    cp -r "$IOPS_PREFIX/include" altered
    sed -i 's/const char \*file_name;/int inserted; &/' altered/iops/reporter.h
    run -1 "$TESTS/e2e/only_grown.py" "$TESTS/fixtures/abi-1.0" altered
    contains "$output" iops_reporter
}

@test "plugins of each kind that are built against ABI 1.0 work" {
    for name in loadavg siteq pdulog lines; do
        cc -shared -fPIC -I"$TESTS/fixtures/abi-1.0" -o "$name.so" "$IOPS_PREFIX/share/iops/sdk/$name.c" "$IOPS_PREFIX/lib/libiops.a"
    done
    export IOPS_PLUGIN_PATH=$PWD SITEQ=$PWD PATH=$TESTS/doubles:$PATH
    iops --plugins=loadavg run --scheduler=siteq -- true
    same "$(iops export --format=lines | jq -r .probes.loadavg.state)" ok
    iops plugins --json | jq -e '.. | objects | select(.name == "pdulog" and .abi == "1.0")'
}

@test "stored runs open whole, collected or not" {
    use_stored_runs
    for number in 1 2; do
        iops show --json "iops-runs/run_00$number" | jq -e --slurpfile expected "expected_$number.json" '
            [.executions, $expected[0]] | transpose | all(.[0] as $now | .[1] | . as $stored |
                all(paths(type != "object") ; . as $path | ($now | .probes |= map_values(.state) | getpath($path)) == ($stored | getpath($path))))'
        iops report "iops-runs/run_00$number"
    done
    iops resume
    same "$(column iops-runs/run_002/results.csv metrics.mpiio_bytes)" 8388608
}

@test "a stored cache entry is still a hit" {
    use_stored_runs
    needs_root "take the name of the host that stored it"
    run -1 unshare --uts sh -c 'hostname node1 && iops run --use-cache'
    expect '.cached and .metrics.rate == 2.5 and .versions.app == "1.2"'
}

@test "no damage to a stored record crashes a command" {
    use_stored_runs
    "$TESTS/e2e/damage.py" "${DAMAGE_ROUNDS-25}"
}
