#include "run/submission.h"

#include "base/error.h"
#include "base/file.h"
#include "base/install.h"
#include "base/text.h"
#include "job/fanout/allocation.h"
#include "job/script.h"
#include "store/layout.h"
#include "store/status.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

char *submission_token(const struct run *run, int job, int tries)
{
    return g_strdup_printf(tries ? "iops-%s-%d-%d" : "iops-%s-%d", json_get_text(run->record, "id"),
                           job, tries);
}

static void *own(struct submission *submission, void *memory)
{
    g_ptr_array_add(submission->texts, memory);
    return memory;
}

/* Not executable: its interpreter is named in full, which also works on a noexec mount. */
static char **write_script(const json_t *planned, const char *text, const char *copy,
                           GError **error)
{
    g_auto(GStrv) arguments = json_bytes_list_dup(json_object_get(planned, "arguments"));

    if (!file_replace(copy, text, strlen(text), 0, error))
        return NULL;
    return script_command(copy, (const char *const *)arguments, error);
}

static json_t *probes_for_nodes(const struct run *run)
{
    const char *const needed[] = {"name",    "path",       "options",     "interval",
                                  "samples", "first_node", "script_node", "final_environment"};
    json_t *probes = json_array();

    JSON_EACH_ITEM (run_get(run, "probes"), planned) {
        if (json_get_text(planned, "refused"))
            continue;
        json_t *probe = json_object();
        for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
            json_put_from(probe, planned, needed[i]);
        json_array_append_new(probes, probe);
    }
    return probes;
}

static json_t *variables(const struct run *run, int job)
{
    struct run_slot slot = run_slot(run, job);
    g_autofree char *study = json_get_bytes_dup(run->record, "study");
    json_t *values = json_pack("{si si}", "IOPS_EXECUTION_ID", slot.execution, "IOPS_REPETITION",
                               slot.warmup ? 0 : slot.repetition);

    if (study) {
        g_autofree char *folder = g_path_get_dirname(study);

        json_put(values, "IOPS_STUDY_DIR", json_bytes(folder));
    }
    return values;
}

/* A local job has our environment, so it is known already which of them can matter. */
static json_t *allocations_for_job(const struct run *run, bool local)
{
    json_t *kept = json_array();

    JSON_EACH_ITEM (run_get(run, "allocations"), backend)
        if (!local || allocation_is_current(backend))
            json_array_append(kept, backend);
    return kept;
}

static json_t *describe_job(const struct run *run, int job, const json_t *planned, char **argv,
                            const struct iops_submission *submitted)
{
    const char *const settings[] = {"timeout",        "kill_grace", "start_timeout", "exit_timeout",
                                    "flush_interval", "shell_hook", "launch_timeout"};
    bool local = json_is_true(run_get(run, "scheduler.local"));
    g_autofree char *stop_mark = run_path(run, LAYOUT_STOP);
    json_t *described = json_pack("{ss sb}", "token", submitted->token, "batch", !local);

    json_put(described, "stop_mark", json_bytes(stop_mark));
    json_put(described, "argv", json_bytes_list((const char *const *)argv));
    /* A script with directives runs where its scheduler starts it, as they may say otherwise. */
    if (!json_object_get(planned, "directory"))
        json_put(described, "directory", json_bytes(submitted->folder));
    else if (!json_object_get(planned, "script"))
        json_put_from(described, planned, "directory");
    json_put_from(described, planned, "foreground");
    json_put_from(described, planned, "cache_key");
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        json_put_from(described, run_get(run, "benchmark"), settings[i]);
    json_put(described, "variables", variables(run, job));
    json_put(described, "probes", probes_for_nodes(run));
    json_put(described, "allocations", allocations_for_job(run, local));
    return described;
}

/* The node may lack iops, its libraries or the run folder; the job then runs without them. */
static char *batch_body(const struct iops_submission *job, const json_t *described, char **argv,
                        const char *copy)
{
    g_autofree char *bare = text_shell_join(job->bare_argv), *quoted_copy = g_shell_quote(copy);
    g_autofree char *supervisor = text_shell_join(job->argv);
    g_autofree char *marker_path = g_build_filename(job->folder, LAYOUT_UNMONITORED, NULL);
    g_autofree char *marker = g_shell_quote(marker_path);
    g_autofree char *directory = json_get_bytes_dup(described, "directory");
    g_autofree char *plain = text_shell_join((const char *const *)argv);
    GString *body = g_string_new(NULL);

    g_string_append_printf(body,
                           "if iops_problem=$(%s check 2>&1 </dev/null); then\n"
                           "    exec %s\n"
                           "fi\n"
                           "(printf '%%s\\n' \"$iops_problem\" >%s) 2>/dev/null\n",
                           supervisor, supervisor, marker);
    JSON_EACH_MEMBER (json_object_get(described, "variables"), name, value) {
        g_autofree char *text = json_scalar_dup(value), *quoted = g_shell_quote(text);

        g_string_append_printf(body, "export %s=%s\n", name, quoted);
    }
    if (directory) {
        g_autofree char *quoted = g_shell_quote(directory);

        g_string_append_printf(body, "cd %s || exit 126\n", quoted);
    }
    if (strcmp(plain, bare) != 0)
        g_string_append_printf(body, "[ -r %s ] || exec %s\n", quoted_copy, bare);
    g_string_append_printf(body, "exec %s\n", plain);
    return g_string_free(body, FALSE);
}

static const char *const *with_original(struct submission *submission, char **argv,
                                        const char *copy, const char *original)
{
    const char **words = own(submission, g_new0(const char *, g_strv_length(argv) + 1));

    for (size_t i = 0; argv[i]; i++)
        words[i] =
            own(submission, g_strdup(original && strcmp(argv[i], copy) == 0 ? original : argv[i]));
    return words;
}

static void fill_in(struct submission *submission, const struct run *run, int index, int tries,
                    const json_t *planned)
{
    struct iops_submission *job = &submission->job;
    const char **argv = own(submission, g_new0(const char *, 5));
    const char *directory = own(submission, json_get_bytes_dup(planned, "directory"));

    job->size = sizeof *job;
    job->token = own(submission, submission_token(run, index, tries));
    job->folder = own(submission, run_job_folder(run, index));
    job->directory = directory ? directory : job->folder;
    job->script = own(submission, json_get_bytes_dup(planned, "script_text"));
    job->name = own(submission, json_bytes_dup(run_get(run, "benchmark.name")));
    if (!json_get_bool(planned, "own_output")) {
        job->stdout_path = own(submission, g_build_filename(job->folder, "stdout", NULL));
        job->stderr_path = own(submission, g_build_filename(job->folder, "stderr", NULL));
    }
    argv[0] = own(submission, install_program());
    argv[1] = "job";
    argv[2] = job->folder;
    argv[3] = job->token;
    job->argv = argv;
}

/* Each try starts in an empty folder, so that nothing left by another is taken for its own. */
static bool set_last_try_aside(const struct run *run, int index, int tries, const char *folder,
                               GError **error)
{
    g_autofree char *aside = run_try_folder(run, index, tries);

    return tries == 0 || access(aside, F_OK) == 0 || rename(folder, aside) == 0 ||
           errno == ENOENT || error_from_errno(error, "cannot move %s aside", folder);
}

static bool write_files(const struct run *run, int index, const json_t *rendered,
                        const char *folder, GError **error)
{
    g_autoptr(json_t) vars = run_vars(run, run_slot(run, index).execution);
    g_autofree char *parameters = g_build_filename(folder, "..", LAYOUT_PARAMETERS, NULL);

    JSON_EACH_MEMBER (json_object_get(rendered, "files"), name, content) {
        g_autofree char *path = g_build_filename(folder, name, NULL),
                        *text = json_bytes_dup(content);

        if (!file_replace(path, text, strlen(text),
                          g_str_has_prefix(text, "#!") ? FILE_EXECUTABLE : 0, error))
            return false;
    }
    return json_object_size(vars) == 0 || access(parameters, F_OK) == 0 ||
           file_replace_json(parameters, vars, 0, error);
}

bool submission_prepare(struct submission *submission, const struct run *run, int index, int tries,
                        const json_t *rendered, GError **error)
{
    struct iops_submission *job = &submission->job;
    g_autofree char *original = json_get_bytes_dup(rendered, "script");

    *submission = (struct submission){.texts = g_ptr_array_new_with_free_func(g_free)};
    fill_in(submission, run, index, tries, rendered);
    if (!set_last_try_aside(run, index, tries, job->folder, error) ||
        !file_make_folders(job->folder, error) ||
        !write_files(run, index, rendered, job->folder, error))
        return false;
    g_autofree char *name = g_path_get_basename(original ? original : "");
    g_autofree char *copy = g_strconcat(job->folder, "/run_", name, NULL);
    g_auto(GStrv) argv = json_object_get(rendered, "argv")
                             ? json_bytes_list_dup(json_object_get(rendered, "argv"))
                             : write_script(rendered, job->script, copy, error);
    if (!argv)
        return false;
    g_autoptr(json_t) described = describe_job(run, index, rendered, argv, job);
    g_autofree char *path = g_build_filename(job->folder, LAYOUT_JOB, NULL);
    job->bare_argv = with_original(submission, argv, copy, original);
    job->body = own(submission, batch_body(job, described, argv, copy));
    g_autofree char *status = status_path(job->folder);
    /* No job starts whose outcome could not be recorded. */
    return file_replace_json(path, described, 0, error) && file_reserve(status, error);
}

void submission_clear(struct submission *submission)
{
    g_clear_pointer(&submission->texts, g_ptr_array_unref);
}
