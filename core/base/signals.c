#include "base/signals.h"

#include <glib.h>
#include <signal.h>
#include <unistd.h>

static sigset_t handled(bool children)
{
    const int numbers[] = {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaddset(&set, numbers[i]);
    if (children)
        sigaddset(&set, SIGCHLD);
    return set;
}

void signals_block(void)
{
    sigset_t set = handled(true);

    /* Both then come as errors of write. */
    sigaddset(&set, SIGPIPE);
    sigaddset(&set, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &set, NULL);
    /* With SIGCHLD ignored the kernel would discard exit statuses. */
    signal(SIGCHLD, SIG_DFL);
}

void signals_unblock(void)
{
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

int signals_open(bool children)
{
    sigset_t set = handled(children);

    return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

bool signals_ignored(int number)
{
    struct sigaction action;

    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

bool signals_next(int fd, struct signalfd_siginfo *info)
{
    while (read(fd, info, sizeof *info) == sizeof *info) {
        /* Shells start background commands with INT ignored, only to shield them from Ctrl-C. */
        bool sent_on_purpose = info->ssi_signo == SIGINT && info->ssi_code != SI_KERNEL;

        if (sent_on_purpose || !signals_ignored((int)info->ssi_signo))
            return true;
    }
    return false;
}

bool signals_ask_to_stop(int number)
{
    return number == SIGTERM || number == SIGINT || number == SIGHUP || number == SIGQUIT;
}

const char *signals_name(int number)
{
#define NAMED(signal) [signal] = #signal
    static const char *const names[] = {
        NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),  NAMED(SIGTRAP),
        NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),  NAMED(SIGKILL), NAMED(SIGUSR1),
        NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM),
        NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGSYS)};
#undef NAMED

    if (number > 0 && (size_t)number < G_N_ELEMENTS(names) && names[number])
        return names[number];
    return "a signal";
}
