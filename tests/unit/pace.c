/* Polling on a simulated clock. The workload is six jobs, of which the i-th takes 10 i seconds. */
#include "poll/pace.h"
#include "suites.h"

#include <math.h>

enum { JOBS = 6, RUNNERS = 10, HORIZON = 100 };

static const struct pace_settings eager = {.rate_max = 10, .rate_min = 0.1, .decay = 0.1};

struct poll {
    double time;
    bool saw_an_end;
};

static GArray *simulate(struct pace_settings settings, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GArray *polls = g_array_new(FALSE, FALSE, sizeof(struct poll));
    struct pace pace = pace_start(settings, random, 0);

    for (int reaped = 0; reaped < JOBS;) {
        int ended = MIN((int)(pace.due / 10), JOBS);
        struct poll poll = {pace.due, ended > reaped};

        g_array_append_val(polls, poll);
        (poll.saw_an_end ? pace_reset : pace_advance)(&pace, poll.time);
        reaped = ended;
    }
    return polls;
}

START_TEST(the_rate_decays_and_resets_when_a_job_ends)
{
    g_autoptr(GArray) polls = simulate(eager, 1);
    const struct poll *poll = &g_array_index(polls, struct poll, 0);
    double expected = 0.1;
    int resets = 0;

    for (guint i = 1; i < polls->len; i++) {
        resets += poll[i - 1].saw_an_end;
        expected = poll[i - 1].saw_an_end ? 0.1 : expected / 0.9;
        ck_assert_double_eq_tol(poll[i].time - poll[i - 1].time, expected, 1e-9);
    }
    ck_assert_int_eq(resets, JOBS - 1);
}
END_TEST

START_TEST(the_rate_stops_at_its_minimum_and_never_catches_up)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct pace pace = pace_start(eager, random, 0);

    for (int i = 0; i < 100; i++)
        pace_advance(&pace, pace.due);
    double slow_answer = pace.due + 500;
    pace_advance(&pace, slow_answer);
    ck_assert_double_eq_tol(pace.due - slow_answer, 10, 1e-6);
}
END_TEST

struct load {
    double peak, mean; /* polls per second of all runners */
};

static struct load load_of_ten(struct pace_settings settings, guint32 seed)
{
    int per_second[HORIZON] = {0};
    struct load load = {0};

    for (guint32 runner = 0; runner < RUNNERS; runner++) {
        g_autoptr(GArray) polls = simulate(settings, seed * RUNNERS + runner);

        for (guint i = 0; i < polls->len; i++) {
            int count = ++per_second[(int)g_array_index(polls, struct poll, i).time];

            load.peak = fmax(load.peak, count);
        }
        load.mean += polls->len / g_array_index(polls, struct poll, polls->len - 1).time;
    }
    return load;
}

START_TEST(jitter_lowers_the_peak_of_ten_runners_at_an_equal_mean)
{
    struct pace_settings jittered = eager;

    jittered.jitter_low = -0.5;
    jittered.jitter_high = 1.5;
    struct load plain = load_of_ten(eager, 0), spread = load_of_ten(jittered, (guint32)_i);
    ck_assert_double_lt(spread.peak, 0.85 * plain.peak);
    ck_assert_double_eq_tol(spread.mean / plain.mean, 1, 0.05);
}
END_TEST

START_TEST(no_interval_is_shorter_than_the_highest_rate_allows)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    struct pace_settings settings = {.rate_max = g_rand_double_range(random, 0.5, 20),
                                     .rate_min = 0.1,
                                     .decay = g_rand_double(random),
                                     .jitter_low = -g_rand_double_range(random, 0, 5),
                                     .jitter_high = g_rand_double_range(random, 0, 5)};
    g_autoptr(GArray) polls = simulate(settings, (guint32)_i);
    double last = 0;

    for (guint i = 0; i < polls->len; i++) {
        double time = g_array_index(polls, struct poll, i).time;

        ck_assert_double_ge(time - last, 1 / settings.rate_max - 1e-9);
        last = time;
    }
}
END_TEST

void add_pace_tests(TCase *tests)
{
    tcase_add_test(tests, the_rate_decays_and_resets_when_a_job_ends);
    tcase_add_test(tests, the_rate_stops_at_its_minimum_and_never_catches_up);
    tcase_add_loop_test(tests, jitter_lowers_the_peak_of_ten_runners_at_an_equal_mean, 0, 5);
    tcase_add_loop_test(tests, no_interval_is_shorter_than_the_highest_rate_allows, 0, 10);
}
