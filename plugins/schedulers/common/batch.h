/* The file that a batch system is given: the user's leading comments, which hold the directives,
 * and then iops's own code. */
#ifndef PLUGINS_COMMON_BATCH_H
#define PLUGINS_COMMON_BATCH_H

#include <glib.h>
#include <iops/plugin.h>

/* The lines between a script's #! line and its first command. script may be NULL. */
char *batch_header(const char *script);
/* The options that the directives with this prefix and the `options` setting give, one source to a
 * line and each word after a blank, for matching. */
char *batch_options(const struct iops_host *host, const char *header, const char *prefix);
/* A part of the path of the file for this token, and of no other. */
char *batch_mark(const char *token);
/* Write the file, named like the user's script since schedulers name the job and its output after
 * it. prologue is sh code. Returns its path, or NULL after host->fail. */
char *batch_write(const struct iops_host *host, const struct iops_submission *job,
                  const char *header, const char *prologue);
/* Answer a submission or a search. */
void batch_reply_id(const struct iops_host *host, const char *id);
/* Fail, since iops follows one job for each submission. */
enum iops_status batch_refuse(const struct iops_host *host, const char *option);

#endif
