#include "run/flight.h"

#include "base/file.h"
#include "run/outcome.h"
#include "run/submission.h"
#include "store/status.h"

#include <errno.h>

/* A request that timed out can still be in the scheduler's queue when the next is answered. */
enum { DOUBT_SECONDS = 5, SUBMISSION_LIMIT = 3 };

struct flight *flight_new(const struct campaign *campaign, int job)
{
    struct flight *flight = g_new(struct flight, 1);

    *flight = (struct flight){.job = job,
                              .folder = run_job_folder(campaign->run, job),
                              .id = campaign->journal->jobs[job].id,
                              .absent_since = NAN,
                              .cancel_due = INFINITY};
    return flight;
}

void flight_free(void *data)
{
    struct flight *flight = data;

    g_free(flight->folder);
    json_decref(flight->report);
    g_free(flight->failure);
    g_free(flight->deferral);
    g_free(flight);
}

static void give_up(struct flight *flight, const char *what, const char *why)
{
    if (!flight->failure)
        flight->failure = g_strconcat(what, why, NULL);
}

static bool adopt(struct flight *flight, struct campaign *campaign, const char *id, GError **error)
{
    bool noted = journal_advance(campaign->journal, flight->job, JOURNAL_SUBMITTED, id, error);

    flight->id = campaign->journal->jobs[flight->job].id;
    flight->absent_since = NAN;
    return noted;
}

bool flight_submit(struct flight *flight, struct campaign *campaign, GError **error)
{
    struct submission submission = {0};
    g_autoptr(json_t) rendered = campaign->director->render(campaign->director, flight->job, error);
    g_autoptr(GError) refusal = NULL;
    g_autofree char *id = NULL;
    bool ready = rendered &&
                 submission_prepare(&submission, campaign->run, flight->job,
                                    campaign->journal->jobs[flight->job].tries, rendered, error) &&
                 journal_advance(campaign->journal, flight->job, JOURNAL_SUBMITTING, NULL, error);

    flight->absent_since = NAN;
    flight->submissions += ready;
    if (ready)
        id = backend_submit(campaign->backend, &submission.job,
                            json_object_get(rendered, "scheduler_options"), &refusal);
    if (refusal && refusal->code != EAGAIN)
        backend_find(campaign->backend, submission.job.token, &id, NULL);
    submission_clear(&submission);
    if (id)
        return adopt(flight, campaign, id, error);
    /* A limit on queued jobs lifts when one of ours ends. */
    if (campaign->accepted > 0)
        flight->submissions = MIN(flight->submissions, 1);
    if (refusal && !flight->deferral)
        flight->deferral = g_strdup(refusal->message);
    if (refusal && (refusal->code != EAGAIN || flight->submissions >= SUBMISSION_LIMIT))
        give_up(flight, "it could not be submitted: ", refusal->message);
    return ready;
}

bool flight_in_doubt(const struct flight *flight)
{
    return !flight->id && !flight->failure && !flight->recordless;
}

/* A shared file system can go on saying that a file is not there until its folder is read. */
static json_t *read_fresh(const struct flight *flight)
{
    json_t *status = status_read(flight->folder, NULL);

    if (outcome_is_closed(status))
        return status;
    json_decref(status);
    g_strfreev(file_list(flight->folder));
    return status_read(flight->folder, NULL);
}

static double absence(struct flight *flight)
{
    if (isnan(flight->absent_since))
        flight->absent_since = clock_now();
    return clock_now() - flight->absent_since;
}

bool flight_search(struct flight *flight, struct campaign *campaign, GError **outage,
                   GError **error)
{
    g_autofree char *token = submission_token(campaign->run, flight->job,
                                              campaign->journal->jobs[flight->job].tries),
                    *id = NULL;
    g_autoptr(GError) problem = NULL;

    if (!backend_find(campaign->backend, token, &id, &problem) && problem->code != ENOTSUP) {
        flight->absent_since = NAN;
        g_propagate_error(outage, g_steal_pointer(&problem));
        return true;
    }
    if (id)
        return adopt(flight, campaign, id, error);
    g_autoptr(json_t) status = read_fresh(flight);
    if (status || outcome_is_unmonitored(flight->folder)) {
        flight->recordless = true;
        absence(flight);
    } else if (problem) {
        give_up(flight, "its submission may have failed, and the scheduler cannot tell; ",
                "look for the job before you run it again");
    } else if (backend_is_local(campaign->backend) || absence(flight) >= DOUBT_SECONDS) {
        if (!campaign->stopping)
            return flight_submit(flight, campaign, error);
        flight->recordless = flight->cancelled = true;
        absence(flight);
    }
    return true;
}

static int state_of(const json_t *report)
{
    return report ? json_get_int(report, "state") : -1;
}

bool flight_is_waiting(const struct flight *flight)
{
    int state = state_of(flight->report);

    return state == IOPS_JOB_PENDING || state == IOPS_JOB_BLOCKED;
}

static void limit_the_wait(struct flight *flight, const struct campaign *campaign)
{
    double waited = clock_now() - flight->report_since;
    double patience = json_get_number(campaign->settings, "pending_timeout");
    const char *reason = json_get_text(flight->report, "reason");

    if (flight->failure)
        return;
    if (state_of(flight->report) == IOPS_JOB_BLOCKED &&
        waited >= json_get_number(campaign->settings, "blocked_timeout"))
        give_up(flight, "it can never run, so it was cancelled: ", reason);
    else if (patience > 0 && waited >= patience)
        give_up(flight, "it waited longer than pending_timeout, so it was cancelled: ",
                reason ? reason : "no reason given");
    if (flight->failure)
        flight->cancel_due = 0;
}

bool flight_hear(struct flight *flight, const struct campaign *campaign, json_t *report)
{
    bool news = report && !json_equal(report, flight->report);

    if (report && state_of(report) != state_of(flight->report))
        flight->report_since = clock_now();
    if (news) {
        json_decref(flight->report);
        flight->report = json_incref(report);
    }
    if (report && (flight_is_waiting(flight) || state_of(report) == IOPS_JOB_RUNNING))
        flight->absent_since = NAN;
    else
        absence(flight);
    if (report && flight_is_waiting(flight))
        limit_the_wait(flight, campaign);
    return news;
}

static bool files_may_come(struct flight *flight, const struct campaign *campaign,
                           const json_t *status)
{
    /* A job that its scheduler killed may well have had no time to write. */
    const double patience_after_kill = 3;
    int state = state_of(flight->report);
    double patience = json_get_number(campaign->settings, "file_timeout");

    if (outcome_is_closed(status) || (!status && outcome_is_unmonitored(flight->folder)))
        return false;
    if (backend_is_local(campaign->backend) || flight->recordless)
        return outcome_is_alive(flight->folder, status);
    if (flight->cancelled || state > IOPS_JOB_BLOCKED)
        patience = MIN(patience, patience_after_kill);
    return absence(flight) < patience;
}

json_t *flight_land(struct flight *flight, const struct campaign *campaign)
{
    bool unsubmitted = flight->failure && !flight->id;

    if (!unsubmitted && (isnan(flight->absent_since) || flight_in_doubt(flight)))
        return NULL;
    g_autoptr(json_t) stored = read_fresh(flight);
    if (json_text_is(stored, "stage", STAGE_COLLECTED))
        return g_steal_pointer(&stored);
    if (!flight->failure && files_may_come(flight, campaign, stored))
        return NULL;
    /* Again, in case its writer ended between our read and our look at it. */
    if (!outcome_is_closed(stored)) {
        json_decref(stored);
        stored = status_read(flight->folder, NULL);
    }
    json_t *status = outcome_settle(flight->folder, stored, flight->report,
                                    flight->cancelled || campaign->stopping);
    if (flight->failure)
        status_set(status, STATUS_ERROR, flight->failure);
    return status;
}
