#!/usr/bin/env bats
# When the page is written, the other reporters, and one built outside the tree.
load helpers

@test "a run ends with its page unless told not to, and a reporter's failure leaves the job's status" {
    run -3 iops run -- sh -c 'exit 3'
    contains "$output" "$PWD/$PAGE"
    test -s "$PAGE"
    iops run --no-report -- true
    iops run --set benchmark.report=false -- true
    same "$(find . -name '*.html*')" "./$PAGE"
    run -1 iops report -o missing/page.html
    contains "$output" "cannot write missing/page.html"

    cp -r "$IOPS_PREFIX" broken
    rm broken/share/iops/report/page.js
    run -0 broken/bin/iops run -- true
    contains "$output" "page.js"
    same "$(find . -name 'report.html*')" "./$PAGE"
}

@test "Extra-P gets every repetition, numbers as parameters and names as call paths" {
    cat >iops.cfg <<'END'
benchmark = { repetitions = 2; };
vars = { ranks = (2, 4); solver = ("cg", "lu"); fixed = 7; };
command = "echo time={{ ranks * 10 + repetition }} {% if ranks == 2 %}rare=1{% endif %}";
metrics = { time = { regex = "time=(\\S+)"; }; rare = { regex = "rare=(\\S+)"; }; };
END
    iops --plugins=none run --quiet
    run -0 --separate-stderr iops export --format=extrap
    same "$(jq -c 'select(.metric == "time" and .callpath == "solver=lu") | [.params, .value]' <<<"$output" | xargs -d'\n')" \
        '[{"ranks":2},21] [{"ranks":2},22] [{"ranks":4},41] [{"ranks":4},42]'
    # shellcheck disable=SC2154 # set by run
    contains "$stderr" rare
    iops run --quiet -- true
    run -1 iops export --format=extrap
    contains "$output" "needs a study that sweeps a number"
}

@test "the trace has the job as a slice and each node's counters" {
    use_site_queue a b
    iops --plugins=resource run --quiet --interval=100 -- bash -c 'load_node a 8 2 3; load_node b 2 8 7'
    iops report --format=trace
    cp iops-runs/run_001/trace.json "$BATS_TEST_TMPDIR/seen.json"
    seen '[.traceEvents[] | select(.ph == "M").args.name[-1:]] == ["a", "b"]'
    seen '[.traceEvents[] | select(.name == "CPU (%)" and .args.busy) | [.pid, .args.busy]] == [[1, 80], [2, 20]]'
    seen ".traceEvents[] | select(.ph == \"X\").dur - $(field .metrics.duration_seconds) * 1e6 | fabs <= 1"
}

@test "the SDK's example reporter builds outside the tree and is a format" {
    build_plugin plugins/lines.so "$IOPS_PREFIX/share/iops/sdk/lines.c"
    iops run --quiet --repetitions=2 -- true
    same "$(iops --plugin-dir=plugins export --format=lines | jq -r .status | xargs)" "SUCCEEDED SUCCEEDED"
    run -2 iops export --format=htlm
    contains "$output" "did you mean 'html'"
}
