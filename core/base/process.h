/* Starting, watching and ending child processes. The caller must be single-threaded to fork a
 * helper. */
#ifndef CORE_BASE_PROCESS_H
#define CORE_BASE_PROCESS_H

#include "base/channel.h"

#include <sys/resource.h>
#include <sys/types.h>

enum process_group { PROCESS_SAME_GROUP, PROCESS_OWN_GROUP, PROCESS_OWN_SESSION };

struct process_spec {
    char *const *argv;
    char **environment;    /* NULL to inherit */
    const char *directory; /* NULL to stay */
    bool no_input;
    int in, out, err; /* descriptors above 2 to use; 0 to inherit */
    enum process_group group;
};

/* Start a program with no signal blocked. If it cannot be run, the child says why on its stderr
 * and exits 126 or 127, as a shell would. -1 if there is no child. */
pid_t process_spawn(const struct process_spec *spec, GError **error);

/* Fork a helper that runs main with a channel to this process and no other open file. title shows
 * in ps. */
struct helper {
    pid_t pid;
    struct channel *channel;
};
typedef void helper_main(struct channel *parent, void *data);
bool helper_start(struct helper *helper, const char *title, helper_main *main, void *data,
                  GError **error);
/* Have this helper killed when its parent dies. */
void helper_die_with_parent(void);
/* Close the channel, give the helper until the deadline to exit, then kill it. Returns its wait
 * status, or -1 if it is stuck in the kernel and was abandoned. */
int helper_stop(struct helper *helper, double deadline);

/* Reap a child if it ends by the deadline. */
bool process_wait(pid_t pid, double deadline, int *status);
/* Kill a child and the group that it leads. Returns as helper_stop does. */
int process_kill(pid_t pid);
/* "exited with status 3" or "was killed by SIGSEGV (signal 11)". The caller frees it. */
char *process_describe(int status);
/* Whether this process has a controlling terminal. */
bool process_has_terminal(void);
/* CPU seconds used so far by RUSAGE_SELF or RUSAGE_CHILDREN. */
double process_cpu_seconds(int who);
double process_seconds(struct timeval time);
/* End this process the way a child with this wait status ended. */
G_GNUC_NORETURN void process_exit_like(int status);

#endif
