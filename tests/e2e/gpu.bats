#!/usr/bin/env bats
# The gpu probe, with a real card's trace replayed through a double of NVML.
load helpers

setup_file() {
    cc -shared -fPIC -o "$BATS_FILE_TMPDIR/libnvidia-ml.so.1" "$TESTS/doubles/nvml.c"
}

setup() {
    enter_sandbox
    export LD_LIBRARY_PATH=$BATS_FILE_TMPDIR IOPS_SYSROOT=$PWD/root
    export NVML_DOUBLE_TRACE=$TESTS/fixtures/h200-nvml-trace.csv NVML_DOUBLE_ROW=$PWD/row
}

# Show each row of the trace until the probe has sampled it.
replay() {
    iops --plugins=gpu run --interval=0.005 --set benchmark.probes.flush_interval=0 -- bash -c '
        rows() { cat "$IOPS_EXECUTION_DIR"/__iops_gpu_trace_* 2>/dev/null | wc -l; }
        for row in {1..125}; do
            echo "$row" | put row
            seen=$(rows)
            while (($(rows) < seen + 2 * ${NVML_DOUBLE_COUNT-1})); do :; done
        done'
}

captured_max() {
    column "$NVML_DOUBLE_TRACE" "$1" | jq -s max
}

@test "the captured trace gives the counter's energy and the card's peaks" {
    NVML_DOUBLE_COUNT=2 replay
    expect '.probes.gpu.state == "ok" and (.metrics.gpu_energy_j - 4050.28 | fabs) < 0.005'
    expect ".metrics | .gpu_max_power_w == $(captured_max power_mw) / 1000 and
        .gpu_max_temperature_c == $(captured_max temp_c) and .gpu_max_utilization_pct == $(captured_max util_gpu)"
    expect '.metrics | .gpu_count == 2 and .gpu1_energy_j == 0'
    expect ".metrics.gpu_mem_peak_mib == $(captured_max mem_used_bytes) / 1048576 - 615"
    expect '.metrics | .gpu_avg_utilization_pct == .gpu0_avg_utilization_pct and
        (.gpu_mean_utilization_pct * 2 - .gpu_avg_utilization_pct | fabs) < 1e-9 and .gpu_avg_utilization_pct > 0'
    expect '.sysinfo | .gpu_count == 2 and .gpu_model == "NVIDIA H200" and .gpu_memory_mib == 143771'
    contains "$(head -1 "$REPETITION"/__iops_gpu_trace_*.csv)" "timestamp,hostname,gpu_index,gpu_name,\
utilization_gpu_pct,utilization_mem_pct,memory_used_mib,memory_total_mib,temperature_c,power_draw_w,clock_sm_mhz,clock_mem_mhz"
}

@test "without a counter, power is integrated and the result says so" {
    NVML_DOUBLE_FAULT=no-energy iops --plugins=gpu run -- sleep 0.2
    expect '.metrics | (.gpu_energy_j / (.gpu_avg_power_w * .gpu_trace_duration_s) - 1 | fabs) < 1e-6'
    expect '.findings[0].rule == "gpu_energy_estimated"'
}

@test "a card that is lost leaves empty cells, not zeros" {
    NVML_DOUBLE_FAULT=lost iops --plugins=gpu run --interval=100 -- bash -c 'echo 1 | put row'
    expect '.probes.gpu.state == "partial" and .metrics.gpu_energy_j == null'
    same "$(tail -1 "$REPETITION"/__iops_gpu_trace_*.csv | cut -d, -f5-)" ",,,,,,,,"
}

@test "no GPU is unavailable, with a reason and no file" {
    NVML_DOUBLE_FAULT=no-driver iops run -- true
    expect '.probes.gpu == {state: "unavailable", detail: "NVML: Driver Not Loaded (error 9)", nodes: []}'
    expect '.metrics.gpu_energy_j == null and .sysinfo.gpu_count == 0'
    same "$(find iops-runs -name '*gpu*')" ""
}

@test "an AMD card is read through sysfs" {
    card=root/sys/class/drm/card1/device
    for setting in vendor=0x1002 gpu_busy_percent=40 mem_info_vram_used=2097152 mem_info_vram_total=8388608 \
        hwmon/hwmon3/{power1_input=150500000,temp1_input=61000,freq1_input=1700000000}; do
        echo "${setting#*=}" | put "$card/${setting%=*}"
    done
    printf '0: 400Mhz\n1: 1600Mhz *\n' >"$card/pp_dpm_mclk"
    echo 0x1002 | put root/sys/class/drm/card1-DP-1/device/vendor
    NVML_DOUBLE_FAULT=no-driver iops --plugins=gpu run -- true
    same "$(tail -1 "$REPETITION"/__iops_gpu_trace_*.csv | cut -d, -f3-)" "0,AMD GPU,40,,2,8,61,150.5,1700,1600,"
    expect '.metrics | .gpu_count == 1 and .gpu_avg_mem_utilization_pct == null'
}

@test "the benchmark's floor keeps sampling where the probe works, and ends at once without a driver" {
    cc -o floor "$TESTS/bench/gpu-floor.c" -ldl
    run timeout 0.5 ./floor
    [[ $status == 124 ]]
    NVML_DOUBLE_FAULT=no-driver run timeout 20 ./floor
    [[ $status == 1 ]]
}
