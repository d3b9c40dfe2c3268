/* What the schedulers print, for the cases that the test clusters cannot produce. */
#include "common/batch.h"
#include "oar/records.h"
#include "pbs/listing.h"
#include "slurm/hostlist.h"
#include "slurm/states.h"
#include "suites.h"

static const char *const hostlists[][2] = {
    {"n[01-03,7],gpu5", "n01 n02 n03 n7 gpu5"},
    {"n[098-101]", "n098 n099 n100 n101"},
    {"n[01-2] n[1-02]", "n01 n02 n1 n2"},
    {"r[1-2]n[9-10]-ib", "r1n9-ib r1n10-ib r2n9-ib r2n10-ib"},
    {"n[3-1]", NULL},
    {"n[a-c]", NULL},
    {"n[1-5:2]", NULL},
    {"n[1-", NULL},
    {"n[]", NULL},
    {"n1]", NULL},
    {"n[1-999999999999]", NULL},
};

START_TEST(host_lists_expand_or_are_refused)
{
    g_autoptr(GPtrArray) names = hostlist_expand(hostlists[_i][0]);

    if (names)
        g_ptr_array_add(names, NULL);
    g_autofree char *joined = names ? g_strjoinv(" ", (char **)names->pdata) : NULL;
    ck_assert_pstr_eq(joined, hostlists[_i][1]);
}
END_TEST

struct example {
    const char *text;
    enum iops_job_state state;
    int exit_code, signal; /* -1 for no exit status */
};

static void assert_report(const struct iops_job_report *job, const struct example *example)
{
    ck_assert_int_eq(job->state, example->state);
    ck_assert_int_eq(job->has_exit_status ? job->exit_code : -1, example->exit_code);
    ck_assert_int_eq(job->has_exit_status ? job->signal : 0, example->signal);
}

static const struct example squeue_lines[] = {
    {"1|FAILED|768|0|NonZeroExitCode", IOPS_JOB_ENDED, 3, 0},
    {"1|FAILED|3:0|0|NonZeroExitCode", IOPS_JOB_ENDED, 3, 0},
    {"1|FAILED|11|0|JobLaunchFailure", IOPS_JOB_ENDED, 0, 11},
    {"1|FAILED|4021|0|JobLaunchFailure", IOPS_JOB_ABORTED, -1, 0},
    {"1|FAILED|0:53|0|RaisedSignal:53", IOPS_JOB_ABORTED, -1, 0},
    {"1|FAILED|0|0|BadConstraints", IOPS_JOB_ABORTED, -1, 0},
    {"1|OUT_OF_MEMORY|0:125|0|OutOfMemory", IOPS_JOB_OUT_OF_MEMORY, -1, 0},
    {"1|NODE_FAIL|0|0|NodeDown", IOPS_JOB_NODE_FAILURE, -1, 0},
    {"1|PREEMPTED|0|0|None", IOPS_JOB_ABORTED, -1, 0},
    {"1|COMPLETING|0|0|None", IOPS_JOB_RUNNING, -1, 0},
    {"1|EXPEDITING||0|None", IOPS_JOB_RUNNING, -1, 0},
    {"1|PENDING||1|ReqNodeNotAvail, UnavailableNodes:n2|n3", IOPS_JOB_PENDING, -1, 0},
    {"1|PENDING||0|Never", IOPS_JOB_BLOCKED, -1, 0},
};

START_TEST(slurm_states_are_mapped)
{
    g_autofree char *line = g_strdup(squeue_lines[_i].text);
    struct iops_job_report job;

    ck_assert(states_read_squeue(line, "^Never$", &job));
    assert_report(&job, &squeue_lines[_i]);
}
END_TEST

static const struct example oar_records[] = {
    {"{'state': 'Terminated', 'exit_code': '768'}", IOPS_JOB_ENDED, 3, 0},
    {"{'state': 'Terminated', 'exit_code': 11}", IOPS_JOB_ENDED, 0, 11},
    {"{'state': 'Error', 'exit_code': null, 'events': [{'type': 'OUTPUT_FILES'}]}",
     IOPS_JOB_ABORTED, -1, 0},
    {"{'state': 'Error', 'events': [{'type': 'FRAG_JOB_REQUEST'}, {'type': 'WALLTIME'}]}",
     IOPS_JOB_TIME_LIMIT, -1, 0},
    {"{'state': 'Error', 'events': [{'type': 'PING_CHECKER_NODE_SUSPECTED'}]}",
     IOPS_JOB_NODE_FAILURE, -1, 0},
};

START_TEST(oar_endings_are_mapped)
{
    g_autoptr(json_t) record = parse(oar_records[_i].text);
    struct iops_job_report job = {0};

    records_judge(record, &job);
    assert_report(&job, &oar_records[_i]);
}
END_TEST

#define TORQUE(lines) "Job Id: 1.head\n    job_state = C\n" lines
static const struct example torque_listings[] = {
    {TORQUE("    exit_status = 3\n"), IOPS_JOB_ENDED, 3, 0},
    {TORQUE("    exit_status = 26\n\t7\n"), IOPS_JOB_ENDED, 0, 11},
    {TORQUE("    exit_status = -10\n"), IOPS_JOB_OUT_OF_MEMORY, -1, 0},
    {TORQUE("    exit_status = -11\n"), IOPS_JOB_TIME_LIMIT, -1, 0},
    {TORQUE("    exit_status = 271\n"), IOPS_JOB_CANCELLED, -1, 0},
    {TORQUE(""), IOPS_JOB_CANCELLED, -1, 0},
};

static void judge_torque(void *job, const char *id, GHashTable *attributes)
{
    ck_assert_str_eq(id, "1.head");
    ck_assert(listing_judge(attributes, true, job));
}

START_TEST(torque_endings_are_mapped)
{
    struct iops_job_report job = {0};

    listing_read(torque_listings[_i].text, judge_torque, &job);
    assert_report(&job, &torque_listings[_i]);
}
END_TEST

START_TEST(the_header_ends_at_the_first_command)
{
    g_autofree char *header = batch_header("#!/bin/sh\n#A\n\n  # b\n#C\n set -e\n#D\n");
    g_autofree char *unended = batch_header("#A\n  ");

    ck_assert_str_eq(header, "#A\n\n  # b\n#C\n");
    ck_assert_str_eq(unended, "#A\n  ");
}
END_TEST

void add_backend_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, host_lists_expand_or_are_refused, hostlists);
    ADD_TABLE_TEST(tests, slurm_states_are_mapped, squeue_lines);
    ADD_TABLE_TEST(tests, oar_endings_are_mapped, oar_records);
    ADD_TABLE_TEST(tests, torque_endings_are_mapped, torque_listings);
    tcase_add_test(tests, the_header_ends_at_the_first_command);
}
