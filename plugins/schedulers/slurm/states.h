/* What squeue and sacct say of a job. */
#ifndef PLUGINS_SLURM_STATES_H
#define PLUGINS_SLURM_STATES_H

#include <iops/scheduler.h>

/* The reason is free text, so it comes last. */
#define STATES_SQUEUE_FORMAT "JobID:|,State:|,exit_code:|,RestartCnt:|,Reason:"
#define STATES_SACCT_FORMAT "JobIDRaw,State,ExitCode"

/* Each reads one line in its format, and leaves job pointing into it. never_runs is a pattern for
 * the reasons of a blocked job. sacct can lag, so only its final states count. */
bool states_read_squeue(char *line, const char *never_runs, struct iops_job_report *job);
bool states_read_sacct(char *line, struct iops_job_report *job);

#endif
