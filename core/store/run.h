/* A run folder, and the record that says which jobs it is to hold. */
#ifndef CORE_STORE_RUN_H
#define CORE_STORE_RUN_H

#include "base/json.h"

struct run {
    char *folder; /* absolute */
    json_t *record;
};

/* A job is one repetition of one execution. Jobs count from 0, these two from 1. */
struct run_slot {
    int execution, repetition;
};

/* Make the next run_NNN in workdir and store the record there. */
struct run *run_create(const char *workdir, json_t *record, GError **error);
/* path is a run folder, or a workdir for its newest run. */
struct run *run_open(const char *path, GError **error);
void run_free(struct run *run);

char *run_path(const struct run *run, const char *name);
int run_job_count(const struct run *run);
struct run_slot run_slot(const struct run *run, int job);
char *run_job_folder(const struct run *run, int job);
/* A member of the record, by keys joined with dots. */
json_t *run_get(const struct run *run, const char *path);

/* The mark of a run that was told to stop. */
bool run_request_stop(const struct run *run, GError **error);
bool run_stop_requested(const struct run *run);
void run_forget_stop(const struct run *run);

#endif
