#!/usr/bin/env bats
# Input past a documented limit is refused at once, in little memory.
load helpers

# refused TEXT ARG...: iops says that, and exits 2.
refused() {
    # A sanitizer reserves terabytes of address space.
    local kib=400000
    if ldd "$IOPS_PREFIX/bin/iops" | grep -q asan; then kib=unlimited; fi
    run -2 bash -c "ulimit -v $kib; exec timeout 30 iops \"\$@\"" - "${@:2}"
    contains "$output" "$1"
    [ ! -e iops-runs ]
}

study() {
    printf 'command = "true";\n%s\n' "$1" >iops.cfg
}

@test "files that are too large, endless or deep" {
    truncate -s 20G huge.cfg
    refused "limit of 1 MiB" run huge.cfg
    refused "limit of 1 MiB" run --config=/dev/zero -- true
    study "a = $(printf '(%.0s' {1..5000})"
    refused 32 run
    study "vars = { $(seq -f 'v%g=1;' 20000) };"
    refused 10000 run
    truncate -s 20G huge.sh
    echo 'script = "huge.sh";' >iops.cfg
    refused "limit of 16 MiB" run
}

@test "too many combinations or jobs" {
    study 'vars = { a = { from = 1; to = 1000000000000; }; b = { from = 1; to = 1000000; }; };'
    refused 1000000 run
    study 'vars = { a = { from = 1; to = 1000; }; };'
    refused 10000000 run --repetitions=1000000
}

@test "expressions and templates that never end, or grow without bound" {
    study 'vars = { a = { expr = "(function() while true do end end)()"; }; };'
    refused "takes more than" run
    study 'vars = { a = { expr = "(function(s) while true do s = s .. s end end)(\"x\")"; }; };'
    refused memory run
    study 'vars = { a = { expr = "#range(1e12)"; }; };'
    refused "iops.cfg:2" run
    printf 'command = "%s";' "$(printf '{%% if true %%}%.0s' {1..5000})" >iops.cfg
    refused "iops.cfg:1" run
}

@test "a stored run that claims too many jobs, or too large a record" {
    cp -r --no-preserve=mode "$TESTS/fixtures/format-1/iops-runs/run_001" .
    jq '.benchmark.repetitions = 1000000000' run_001/__iops_run_metadata.json | put run_001/__iops_run_metadata.json
    refused damaged show run_001
    truncate -s 20G run_001/__iops_run_metadata.json
    refused "limit of 256 MiB" show run_001
}
