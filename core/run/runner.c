#include "run/runner.h"

#include "base/error.h"
#include "base/file.h"
#include "base/proctree.h"
#include "base/signals.h"
#include "poll/pace.h"
#include "run/agenda.h"
#include "run/flight.h"
#include "run/ledger.h"
#include "store/heartbeat.h"
#include "store/layout.h"
#include "store/lease.h"

#include <errno.h>
#include <unistd.h>

enum { CANCEL_AGAIN_SECONDS = 10 };

struct runner {
    struct campaign campaign;
    struct ledger *ledger;
    struct lease *lease;
    const struct runner_observer *observer;
    struct runner_result *result;
    GPtrArray *flights;
    struct agenda agenda;
    int signals, completions;
    bool foreground;
    bool polling; /* some job's end shows only in a poll */
    struct pace pace;
    double outage_since, stopped_at;
    bool queue_changed, leaving;
    GError *error; /* the first; no job is submitted after it */
};

#define EACH_FLIGHT(runner, flight)                                                                \
    for (guint flight##_index = 0; flight##_index < (runner)->flights->len; flight##_index++)      \
        for (struct flight *flight = (runner)->flights->pdata[flight##_index]; flight;             \
             flight = NULL)

static void tell(const struct runner *runner, int job, const char *format, ...) G_GNUC_PRINTF(3, 4);

static void tell(const struct runner *runner, int job, const char *format, ...)
{
    g_autofree char *text = FORMAT_ARGUMENTS(format);

    runner->observer->tell(runner->observer->data, job, text);
}

static GError **first_error(struct runner *runner)
{
    return runner->error ? NULL : &runner->error;
}

static bool is_local(const struct runner *runner)
{
    return backend_is_local(runner->campaign.backend);
}

static void begin_stopping(struct runner *runner)
{
    if (runner->campaign.stopping)
        return;
    runner->campaign.stopping = runner->result->interrupted = true;
    runner->stopped_at = clock_now();
    run_request_stop(runner->campaign.run, NULL);
    EACH_FLIGHT (runner, flight)
        flight->cancel_due = 0;
}

/* The job takes the signal in our place, and its end decides ours. */
static void pass_on(struct runner *runner, const struct signalfd_siginfo *info)
{
    bool job_has_it =
        info->ssi_code == SI_KERNEL
            ? info->ssi_signo != SIGHUP || getsid(0) != getpid()
            : process_has_terminal() && proctree_descends_from((pid_t)info->ssi_pid, getpid());

    EACH_FLIGHT (runner, flight)
        if (flight->id && !job_has_it)
            backend_signal(runner->campaign.backend, flight->id, (int)info->ssi_signo);
}

static void on_signal(struct runner *runner, const struct signalfd_siginfo *info)
{
    const double echo_seconds = 0.5;
    int number = (int)info->ssi_signo;

    if (runner->foreground && runner->flights->len > 0) {
        pass_on(runner, info);
    } else if (number == SIGHUP && !is_local(runner)) {
        /* A lost connection is no reason to throw away queued hours. */
        runner->leaving = runner->result->interrupted = true;
    } else if (signals_ask_to_stop(number) && !runner->campaign.stopping) {
        tell(runner, -1, "cancelling; interrupt again to leave without waiting");
        begin_stopping(runner);
    } else if (signals_ask_to_stop(number)) {
        runner->leaving |= clock_now() - runner->stopped_at > echo_seconds;
    }
}

static void read_signals(struct runner *runner)
{
    struct signalfd_siginfo info;

    while (signals_next(runner->signals, &info))
        on_signal(runner, &info);
    if (run_stop_requested(runner->campaign.run))
        begin_stopping(runner);
}

static void announce(const struct runner *runner, const struct flight *flight)
{
    JSON_EACH_ITEM (backend_messages(runner->campaign.backend), message)
        tell(runner, flight->job, "%s", json_string_value(message));
    if (flight->id && !is_local(runner))
        tell(runner, flight->job, "submitted as job %s", flight->id);
    else if (flight_in_doubt(flight))
        tell(runner, flight->job, "will look for the job, and submit again if it is not there: %s",
             flight->deferral);
}

static bool any_in_doubt(const struct runner *runner)
{
    EACH_FLIGHT (runner, flight)
        if (flight_in_doubt(flight))
            return true;
    return false;
}

static bool has_room(struct runner *runner)
{
    return !runner->campaign.stopping && !runner->error && !runner->leaving &&
           runner->flights->len <
               (guint)json_get_int(run_get(runner->campaign.run, "benchmark"), "parallel") &&
           agenda_next(&runner->agenda) >= 0;
}

static void record(struct runner *runner, int job, json_t *owned_status, bool may_retry)
{
    bool again = may_retry && agenda_retry(&runner->agenda, job, owned_status);

    ledger_enter(runner->ledger, job, owned_status, !again, first_error(runner));
    runner->observer->finished(runner->observer->data, job, owned_status);
    if (again)
        tell(runner, job, "trying again");
    json_decref(runner->result->last);
    runner->result->last = owned_status;
}

/* False if the runner should look around before it starts another. */
static bool start_job(struct runner *runner, int job)
{
    struct director *director = runner->campaign.director;
    /* A failed try's record is still in the folder. */
    json_t *excuse = runner->campaign.journal->jobs[job].tries > 0
                         ? NULL
                         : director->excuse(director, job, runner->ledger->collection->catalog);

    if (excuse) {
        record(runner, job, excuse, false);
        return true;
    }
    struct flight *flight = flight_new(&runner->campaign, job);
    if (!flight_submit(flight, &runner->campaign, first_error(runner)) && !flight->submissions) {
        flight_free(flight);
        return false;
    }
    g_ptr_array_add(runner->flights, flight);
    announce(runner, flight);
    return flight->id;
}

/* Stops when a poll is due, or finished jobs could be purged before they are seen. */
static void submit_more(struct runner *runner)
{
    for (bool going = !any_in_doubt(runner); going && has_room(runner);) {
        going = start_job(runner, agenda_take(&runner->agenda)) &&
                !(runner->polling && clock_now() >= runner->pace.due);
        read_signals(runner);
    }
}

static void send_cancels(struct runner *runner)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new(), due = g_ptr_array_new();
    g_autoptr(GError) error = NULL;
    double now = clock_now();

    EACH_FLIGHT (runner, flight)
        if (flight->id && isnan(flight->absent_since) && now >= flight->cancel_due) {
            g_ptr_array_add(ids, (char *)flight->id);
            g_ptr_array_add(due, flight);
        }
    if (ids->len == 0)
        return;
    if (!backend_cancel(runner->campaign.backend, ids, &error))
        tell(runner, -1, "could not cancel, and will try again: %s", error->message);
    else if (runner->polling)
        pace_reset(&runner->pace, clock_now());
    for (guint i = 0; i < due->len; i++) {
        struct flight *flight = due->pdata[i];

        flight->cancelled |= !error;
        flight->cancel_due = is_local(runner) ? INFINITY : clock_now() + CANCEL_AGAIN_SECONDS;
    }
}

static void note_outage(struct runner *runner, const GError *outage)
{
    double limit = json_get_number(runner->campaign.settings, "outage_timeout");

    if (!outage && !isnan(runner->outage_since))
        tell(runner, -1, "the scheduler answers again");
    else if (outage && isnan(runner->outage_since))
        tell(runner, -1, "no news from the scheduler, still trying: %s", outage->message);
    runner->outage_since = outage ? fmin(runner->outage_since, clock_now()) : NAN;
    if (clock_now() - runner->outage_since >= limit) {
        error_set(first_error(runner), "no news from the scheduler for %g s (outage_timeout): %s",
                  limit, outage ? outage->message : "");
        runner->leaving = true;
    }
}

static void describe_news(struct runner *runner, const struct flight *flight)
{
    const char *reason = json_get_text(flight->report, "reason");
    int restarts = json_get_int(flight->report, "restarts");

    if (is_local(runner))
        return;
    runner->queue_changed = true;
    if (flight_is_waiting(flight) && (reason || restarts))
        tell(runner, flight->job, "%s%s%s", restarts ? "requeued and pending" : "pending",
             reason ? ": " : "", reason ? reason : "");
    else if (json_get_int(flight->report, "state") == IOPS_JOB_RUNNING)
        tell(runner, flight->job, "running");
}

/* So that `iops show` can say why a job waits, without asking the scheduler. */
static void publish_queue(struct runner *runner)
{
    g_autoptr(json_t) queue = json_object();
    g_autofree char *path = run_path(runner->campaign.run, LAYOUT_QUEUE);

    EACH_FLIGHT (runner, flight)
        if (flight_is_waiting(flight))
            json_object_set(queue, flight->id, flight->report);
    if (json_object_size(queue) == 0 || !file_replace_json(path, queue, 0, NULL))
        unlink(path);
    runner->queue_changed = false;
}

static void ask_scheduler(struct runner *runner)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    g_autoptr(GError) outage = NULL;

    EACH_FLIGHT (runner, flight) {
        if (flight_in_doubt(flight) && !outage) {
            flight_search(flight, &runner->campaign, &outage, first_error(runner));
            if (flight->id && !is_local(runner))
                tell(runner, flight->job, "it is job %s", flight->id);
        }
        if (flight->id)
            g_ptr_array_add(ids, (char *)flight->id);
    }
    g_autoptr(json_t) reports =
        ids->len && !outage ? backend_poll(runner->campaign.backend, ids, &outage) : NULL;
    note_outage(runner, outage);
    EACH_FLIGHT (runner, flight)
        if (reports && flight->id &&
            flight_hear(flight, &runner->campaign, json_object_get(reports, flight->id)))
            describe_news(runner, flight);
    if (runner->queue_changed)
        publish_queue(runner);
}

/* Returns whether any job has finished. */
static bool land_flights(struct runner *runner)
{
    GPtrArray *flights = runner->flights;
    guint kept = 0, before = flights->len;

    for (guint i = 0; i < before; i++) {
        struct flight *flight = flights->pdata[i];
        json_t *status = flight_land(flight, &runner->campaign);

        if (!status) {
            flights->pdata[kept++] = flight;
            continue;
        }
        record(runner, flight->job, status, !flight->failure && !runner->campaign.stopping);
        flight_free(flight);
    }
    g_ptr_array_set_size(flights, (int)kept);
    ledger_commit(runner->ledger, first_error(runner));
    return kept < before;
}

/* Returns when the next look is due: at a cancel, or for the files of a job that is over. */
static double take_stock(struct runner *runner)
{
    const double look_every = is_local(runner) ? 0.02 : 0.5;
    struct runner_counts *counts = &runner->result->counts;
    double now = clock_now(), due = now + HEARTBEAT_SECONDS;

    runner->campaign.accepted = 0;
    *counts = (struct runner_counts){.total = run_job_count(runner->campaign.run),
                                     .finished = runner->ledger->finished,
                                     .succeeded = runner->ledger->succeeded};
    EACH_FLIGHT (runner, flight) {
        bool waiting = !is_local(runner) && (!flight->report || flight_is_waiting(flight));

        runner->campaign.accepted += flight->id != NULL;
        counts->waiting += waiting;
        counts->running += !waiting;
        if (flight->id && isnan(flight->absent_since))
            due = MIN(due, flight->cancel_due);
        else if (!flight_in_doubt(flight))
            due = MIN(due, flight->id ? now + look_every : now + look_every / 10);
    }
    return due;
}

static void wait_and_look(struct runner *runner, double due)
{
    struct pollfd fds[] = {{.fd = runner->signals, .events = POLLIN},
                           {.fd = runner->completions, .events = POLLIN}};

    runner->polling |= any_in_doubt(runner);
    clock_poll(fds, G_N_ELEMENTS(fds), runner->polling ? MIN(due, runner->pace.due) : due);
    read_signals(runner);
    if (!lease_renew(runner->lease)) {
        error_set(first_error(runner), "another process has taken over this run");
        runner->leaving = true;
    }
    if (runner->leaving)
        return;
    bool asking = fds[1].revents || (runner->polling && clock_now() >= runner->pace.due);
    if (asking)
        ask_scheduler(runner);
    if (land_flights(runner))
        pace_reset(&runner->pace, clock_now());
    else if (asking)
        pace_advance(&runner->pace, clock_now());
}

static void drive(struct runner *runner, enum runner_mode mode)
{
    for (read_signals(runner); !runner->leaving;) {
        submit_more(runner);
        send_cancels(runner);
        bool doubt = any_in_doubt(runner), more = !doubt && has_room(runner);
        if (mode == RUNNER_DETACH && !doubt && !more && !runner->campaign.stopping) {
            land_flights(runner);
            return;
        }
        double due = take_stock(runner);
        if (runner->flights->len == 0 && !more)
            return;
        runner->observer->count(runner->observer->data, &runner->result->counts);
        wait_and_look(runner, more ? 0 : due);
    }
}

static struct pace_settings read_pace(json_t *settings)
{
    return (struct pace_settings){
        .rate_max = json_get_number(settings, "poll_rate_max"),
        .rate_min = json_get_number(settings, "poll_rate_min"),
        .decay = json_get_number(settings, "poll_rate_decay"),
        .jitter_low = json_number_value(json_get_path(settings, "poll_randomize_ms.0")) / 1000,
        .jitter_high = json_number_value(json_get_path(settings, "poll_randomize_ms.1")) / 1000,
    };
}

static void adopt_flights(struct runner *runner)
{
    const struct journal *journal = runner->campaign.journal;

    for (int job = 0; job < journal->count; job++)
        if (journal->jobs[job].stage == JOURNAL_SUBMITTING ||
            journal->jobs[job].stage == JOURNAL_SUBMITTED)
            g_ptr_array_add(runner->flights, flight_new(&runner->campaign, job));
    /* The jobs of an earlier runner are not our children. */
    runner->polling = runner->completions < 0 || runner->flights->len > 0;
}

bool runner_drive(const struct run *run, struct director *director, struct context *backend,
                  enum runner_mode mode, const struct runner_observer *observer,
                  struct runner_result *result, GError **error)
{
    struct lease *lease = lease_take(run, error);

    *result = (struct runner_result){0};
    if (!lease)
        return false;
    g_autoptr(GRand) random = g_rand_new();
    g_autoptr(GPtrArray) flights = g_ptr_array_new();
    json_t *settings = run_get(run, "scheduler.settings");
    struct ledger *ledger = ledger_open(run, director);
    struct runner runner = {
        .campaign = {.run = run,
                     .journal = ledger->journal,
                     .backend = backend,
                     .director = director,
                     .settings = settings},
        .ledger = ledger,
        .lease = lease,
        .observer = observer,
        .result = result,
        .flights = flights,
        .agenda = agenda_new(run, ledger->journal, director->arrange(director)),
        .signals = signals_open(false),
        .completions = backend_completion_fd(backend),
        .foreground = json_is_true(run_get(run, "job.foreground")),
        .pace = pace_start(read_pace(settings), random, clock_now()),
        .outage_since = NAN,
    };

    adopt_flights(&runner);
    if (mode == RUNNER_CANCEL)
        begin_stopping(&runner);
    else
        run_forget_stop(run);
    drive(&runner, mode);
    ledger_commit(ledger, first_error(&runner));
    take_stock(&runner);
    g_ptr_array_set_free_func(flights, flight_free);
    agenda_clear(&runner.agenda);
    close(runner.signals);
    ledger_free(ledger);
    lease_free(lease);
    if (runner.error)
        g_propagate_error(error, runner.error);
    return !runner.error;
}

bool runner_interrupt(const struct run *run, struct context *backend, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();

    /* The mark first: a job submitted after we read the journal is its runner's to cancel. */
    if (!run_request_stop(run, error))
        return false;
    struct journal *journal = journal_read(run);
    for (int job = 0; job < journal->count; job++)
        if (journal->jobs[job].stage == JOURNAL_SUBMITTED)
            g_ptr_array_add(ids, journal->jobs[job].id);
    bool ok = ids->len == 0 || backend_cancel(backend, ids, error);
    journal_free(journal);
    return ok;
}
