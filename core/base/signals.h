/* Signals are blocked and read from a descriptor. Dispositions stay as inherited, so that a job
 * under nohup is still under nohup. */
#ifndef CORE_BASE_SIGNALS_H
#define CORE_BASE_SIGNALS_H

#include <stdbool.h>
#include <sys/signalfd.h>

/* Block every signal that iops handles or must survive. Helpers inherit this. */
void signals_block(void);
void signals_unblock(void);
/* A descriptor for TERM, INT, HUP, QUIT, USR1 and USR2, and on request CHLD. */
int signals_open(bool children);
/* The next pending signal. Skips those that the process was started to ignore, unless somebody
 * sent INT on purpose. */
bool signals_next(int fd, struct signalfd_siginfo *info);
bool signals_ignored(int number);
/* True for TERM, INT, HUP and QUIT. */
bool signals_ask_to_stop(int number);
/* Such as "SIGTERM". */
const char *signals_name(int number);

#endif
