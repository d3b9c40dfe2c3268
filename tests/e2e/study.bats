#!/usr/bin/env bats
# Sweeps, templates and metrics.
# shellcheck disable=SC2016 # the jobs' shells expand these
load helpers

study() {
    put iops.cfg
    mkdir -p "$XDG_CONFIG_HOME/iops"
    echo 'benchmark = { probes = { resource = false; io = false; gpu = false; }; };' >"$XDG_CONFIG_HOME/iops/iops.cfg"
}

all() {
    iops show --json "${@:2}" | jq -c "[.executions[] | $1]"
}

refused() {
    study <<<"$1"
    run -2 timeout 5 iops run
    contains "$output" "$2"
    [[ ! -e iops-runs ]]
}

@test "lists, ranges, derived and conditional variables and constraints" {
    study <<'END'
vars = {
  total = { expr = "half * 2"; };
  half  = { expr = "n * size / 2"; };
  n     = { from = 1; to = 5; factor = 2; };
  size  = { from = 0.1; to = 0.3; step = 0.1; when = "n > 1"; default = 3; };
  max   = "it's a $word";
};
constraints = ("n < 4 or size < 0.2");
command = "printf '%s|' {{ n }} {{ size }} {{ total }} {{ quote(max) }} {{ execution_id }} ${#PWD}";
END
    iops run
    same "$(cut -d'|' -f1-5 iops-runs/run_001/runs/*/*/stdout | sed 's/it.s a $word/W/' | xargs)" \
        "1|3|3|W|1 2|0.1|0.2|W|2 2|0.2|0.4|W|3 2|0.3|0.6|W|4 4|0.1|0.4|W|5"
    same "$(column iops-runs/run_001/results.csv vars.total | sort | xargs)" "0.2 0.4 0.4 0.6 3"
}

@test "faults are named with file and line before anything runs" {
    refused $'vars = { a = { expr = "b"; };\nb = { expr = "c + 1"; }; c = { expr = "b"; }; }; command = "x";' \
        "iops.cfg:2: these variables depend on each other: b -> c -> b"
    refused $'vars = { size = (1, 2); };\ncommand = "{% if size == 2 %}{{ sise }}{% endif %}";' \
        "iops.cfg:2: unknown variable 'sise'; did you mean 'size'?"
    printf '#!/bin/sh\r\n\r\necho {{ repetition > 1 and nope or 0 }}\r\n' >job.sh
    refused 'benchmark = { repetitions = 2; }; script = "job.sh";' "job.sh:3: unknown variable 'nope'"
    refused 'vars = { n = (1, 0); m = { expr = "1 // n"; }; }; command = "x";' "(with n=0)"
    refused 'vars = { n = 4294967296; m = { expr = "n * n * 3 + 1"; }; }; command = "x";' "does not fit in 64 bits"
    refused 'vars = { n = 1; }; constraints = ("n"); command = "x";' "must be true or false"
    refused 'vars = { a = { from = 1; to = 1000000000; }; b = (1, 2); }; command = "x";' "has 2000000000 combinations"
    refused 'metrics = { m = { regex = "("; }; }; command = "x";' "iops.cfg:1: "
    refused 'metrics = { duration_seconds = { regex = "1"; }; }; command = "x";' "a metric of iops's own"
    refused 'inputs = ("gone"); command = "x";' "cannot read the input"
}

@test "repetitions are interleaved in a seeded order, each combination after its warm-up" {
    study <<'END'
benchmark = { repetitions = 2; warmup = 1; };
vars = { n = { from = 1; to = 6; }; };
command = "echo {{ repetition }}:{{ n }} >>{{ quote(workdir) }}/order";
END
    iops run --quiet && iops run --quiet && iops run --quiet --set benchmark.seed=7
    cmp iops-runs/run_00[12]/order
    run -1 cmp iops-runs/run_00[13]/order
    same "$(cut -d: -f1 iops-runs/run_001/order | xargs)" "0 1 0 1 0 1 0 1 0 1 0 1 2 2 2 2 2 2"
    same "$(head -12 iops-runs/run_001/order | cut -d: -f2 | uniq | sort | xargs)" "1 2 3 4 5 6"
    same "$(column iops-runs/run_001/results.csv vars.n | wc -l)" 12
}

@test "a random search is seeded, also in a matrix too large to list" {
    study <<<'benchmark = { search = "random"; samples = 3; };
        vars = { a = { from = 1; to = 1000000000; }; b = { from = 1; to = 1000000; }; }; command = "true";'
    first=$(iops run --dry-run)
    contains "$first" "3 of 1e+15 combinations"
    same "$(iops run --dry-run)" "$first"
    [[ $(iops run --dry-run --set benchmark.seed=1) != "$first" && ! -e iops-runs ]]
}

@test "a failed job is tried again in a fresh folder, and its failure is kept" {
    study <<'END'
benchmark = { retries = 2; };
vars = { needs = (2, 9); };
command = "test ! -e left && touch left && echo >>../tries && test $(wc -l <../tries) -ge {{ needs }}";
END
    run -1 iops run
    same "$(all '[.status, .tries]')" '[["SUCCEEDED",2],["FAILED",3]]'
    same "$(jq -r .status iops-runs/run_001/runs/exec_0001/failed_001_try_1/__iops_status.json)" FAILED
    same "$(column iops-runs/run_001/results.csv metadata.executor_status | sort | xargs)" "FAILED SUCCEEDED"
}

@test "no job starts once the budget is spent, and a dry run bounds the cost" {
    study <<<'benchmark = { max_core_hours = 0.1; cores = "n * 3600"; order = "matrix"; timeout = 10; };
        vars = { n = (1, 2, 3); }; command = "sleep 0.11";'
    contains "$(iops run --dry-run)" "at most 60 core-hours"
    run -1 iops run
    same "$(statuses)" "SUCCEEDED SKIPPED SKIPPED"
}

@test "machines and --set override, and files and command lines are templates too" {
    echo 'n={{ n }} m={{ m }} {{ os_env.GREETING }}' >in.txt
    study <<'END'
vars = { n = { from = 1; to = 2; }; m = 1; };
files = ("in.txt", { name = "run"; text = "#!/bin/sh\ncat in.txt"; });
command = "./run";
machines = { big = { vars = { m = 50; n = { from = 5; to = 9; }; }; }; };
END
    GREETING=hi iops run --machine=big --set n.to=6 --set vars.m=60
    same "$(cat iops-runs/run_001/runs/*/*/stdout | xargs)" "n=5 m=60 hi n=6 m=60 hi"
    run -2 iops run --machine=bog
    contains "$output" "did you mean 'big'"
    iops run --set 'vars.word=("a b", "c")' -- printf '<%s>' '{{ word }}'
    same "$(cat iops-runs/run_002/runs/*/*/stdout)" "<a b><c>"
}

@test "metrics come from patterns, JSON and Lua; reparse corrects one without running again" {
    study <<'END'
benchmark = { repetitions = 3; };
vars = { n = (10, 20); label = "=1+1"; };
command = "echo ran >>../runs; printf '\\xef\\xbb\\xbfBW=\\033[1m{{ n + repetition }}\\r\\n'; echo '{\"a\": [5]}' >o.json";
metrics = {
  bw = { regex = "^bw=(\\d+)$"; };
  a = { file = "o.json"; json = "a.0"; };
  both = { lua = "metrics.a * vars.n"; };
  stuck = { file = "/dev/zero"; regex = "1"; };
};
END
    iops run
    expect '.metrics | .bw == null and .a == 5 and .both == 50'
    expect '.missing | (.bw | contains("nothing matches")) and (.stuck | contains("regular file"))'
    sed -i 's/\^bw=/^BW=/; /stuck/d' iops.cfg
    iops reparse
    same "$(cat iops-runs/run_001/runs/*/runs | wc -l)" 6
    same "$(column iops-runs/run_001/results.csv metrics.bw | sort | xargs)" "11 12 13 21 22 23"
    same "$(column iops-runs/run_001/results.csv vars.label | uniq)" "'=1+1"
    expect '.metrics | has("stuck") | not'
    same "$(iops show --json | jq -c '.combinations[1].metrics.bw | [.count, .mean, .stddev, (.ci95 * 1000 | round)]')" "[3,22,1,2484]"
    contains "$(iops show | tr -s ' ')" " 20 3 22 ± 2.48 1 21 23"
}

@test "a parser that never ends costs only its metric" {
    study <<<'command = "echo 3"; metrics = { loop = { lua = "while true do end"; }; next = { regex = "3"; }; };'
    iops run
    expect '.status == "SUCCEEDED" and .metrics.next == 3 and (.missing.loop | contains("more than 10 s"))'
}

@test "find filters by variable and status, and export gives every job" {
    study <<<'vars = { n = (2, 10, 30); w = ("é", "b"); }; command = "test {{ n }} != 10";'
    run -1 iops run
    same "$(iops find 'n>=10' w=é --json | jq -c '[.executions[].vars.n]')" "[10,30]"
    same "$(iops find iops-runs status=failed 'w!=b' | tail -n +2 | awk '{print $1, $2, $3, $NF}')" \
        "10 é FAILED $PWD/iops-runs/run_001/runs/exec_0003/repetition_001"
    run -2 iops find m=1
    iops export --format=csv -o all.csv
    same "$(column all.csv metadata.returncode | xargs)" "0 0 1 1 0 0"
    same "$(iops export --format=jsonl | jq -r .vars.n | xargs)" "2 2 10 10 30 30"
}

@test "each job of a long study is read with its own result, among filtered and missing records" {
    study <<<'benchmark = { repetitions = 2; parallel = 2; }; vars = { n = { from = 1; to = 60; }; };
        command = "echo {{ n }}0{{ repetition }}"; metrics = { m = { regex = ".+"; }; };'
    iops --plugins=none run --no-report
    rm -r iops-runs/run_001/runs/exec_00{01,17,18,44}/repetition_001
    pairs='[.executions[] | select(.metrics.m) | .metrics.m == .vars.n * 100 + .repetition] | [length, all] | @csv'
    same "$(iops show --json | jq -r "$pairs")" 116,true
    same "$(iops find 'n>9' 'n!=30' --json | jq -r "$pairs")" 97,true
}

@test "a runner killed at random moments ends with one result per job, and runs none twice" {
    study <<<'benchmark = { repetitions = 4; parallel = 3; }; vars = { n = { from = 1; to = 50; }; };
        command = "echo {{ n }}.{{ repetition }} | tee -a {{ workdir }}/ran; sleep 0.03"; metrics = { m = { regex = ".+"; }; };'
    RANDOM=5
    start_iops run
    eventually 10 test -e iops-runs/run_001/ran
    for ((kills = 0; kills < 20; kills++)); do
        sleep "0.$(printf %03d $((RANDOM % 120)))"
        kill -KILL "$RUNNER" || break
        wait "$RUNNER" || true
        start_iops resume
    done
    wait "$RUNNER"
    ((kills >= 10))
    same "$(wc -l <iops-runs/run_001/ran) $(sort -u iops-runs/run_001/ran | wc -l)" "200 200"
    same "$(column iops-runs/run_001/results.csv metrics.m | sort)" "$(sort iops-runs/run_001/ran)"
}

@test "the fio example runs" {
    command -v fio >/dev/null || cannot_run "needs fio"
    iops run "$IOPS_PREFIX/share/iops/examples/fio.cfg" --repetitions=1 --set total_mb=4 --set 'block_kb=(64, 1024)'
    same "$(column iops-runs/run_001/results.csv metrics.written | uniq -c | xargs)" "5 4194304"
    same "$(field .metrics.bandwidth)" "$(jq '.jobs[0].write.bw_bytes' "$REPETITION/out.json")"
}
