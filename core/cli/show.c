/* `iops show`. */
#include "cli/commands.h"
#include "cli/study.h"
#include "cli/summary.h"
#include "run/view.h"
#include "store/layout.h"

static void print_json(json_t *owned_value)
{
    json_dumpf(owned_value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    json_decref(owned_value);
}

static void put_or_empty(json_t *object, const char *key, json_t *value, json_t *(*empty)(void))
{
    json_put(object, key, value ? json_incref(value) : empty());
}

static json_t *describe_job(const struct run *run, int job, json_t *status)
{
    const char *const scalars[] = {"status",  "exit_code", "signal",          "cached",
                                   "job_id",  "error",     "reason",          "scheduler_verdict",
                                   "attempt", "job_start", "submission_time", "end_time"};
    const char *const objects[] = {"metrics", "missing", "probes"};
    const char *const arrays[] = {"findings", "warnings", "nodes", "exit_actions",
                                  "earlier_attempts"};
    struct run_slot slot = run_slot(run, job);
    g_autofree char *folder = run_job_folder(run, job);
    const json_t *execution =
        json_array_get(run_get(run, "executions"), (size_t)slot.execution - 1);
    json_t *entry = json_pack("{si si so}", "execution", slot.execution, "repetition",
                              slot.repetition, "dir", json_text(folder));

    for (size_t i = 0; i < G_N_ELEMENTS(scalars); i++)
        json_put_from(entry, status, scalars[i]);
    json_put(entry, "unmonitored", json_boolean(json_get_bool(status, "unmonitored")));
    json_put_from(entry, execution, "vars");
    put_or_empty(entry, "versions", json_get_path(status, "facts.versions"), json_object);
    put_or_empty(entry, "sysinfo", json_get_path(status, "facts.sysinfo"), json_object);
    for (size_t i = 0; i < G_N_ELEMENTS(objects); i++)
        put_or_empty(entry, objects[i], json_object_get(status, objects[i]), json_object);
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        put_or_empty(entry, arrays[i], json_object_get(status, arrays[i]), json_array);
    return entry;
}

/* One execution to a line and one at a time, so that memory does not grow with the run. */
static void show_json(const struct run *run)
{
    struct view *view = view_new(run);
    json_t *warnings = json_array();

    printf("{\"format\": %d, \"run\": ", LAYOUT_FORMAT);
    print_json(json_text(run->folder));
    fputs(",\n \"executions\": [", stdout);
    for (int job = 0; job < run_job_count(run); job++) {
        g_autoptr(json_t) status = view_job(view, job);

        fputs(job ? ",\n  " : "\n  ", stdout);
        print_json(describe_job(run, job, status));
    }
    if (view->needs_resume)
        json_add_unique(warnings,
                        "no process is driving this run; `iops resume` carries on with it");
    fputs("],\n \"warnings\": ", stdout);
    print_json(warnings);
    fputs(",\n \"metric_info\": ", stdout);
    print_json(json_incref(view->collection->catalog));
    fputs("}\n", stdout);
    view_free(view);
}

int command_show(const struct arguments *arguments, GError **error)
{
    struct run *run = study_open_run(arguments, error);

    if (!run)
        return EXIT_WITH(EXIT_USAGE);
    study_relocate_plugins(arguments, run);
    if (arguments->json)
        show_json(run);
    else
        summary_print(stdout, run, true);
    run_free(run);
    return EXIT_WITH(EXIT_OK);
}
