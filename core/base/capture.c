#include "base/capture.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUT, ERR, STREAMS };

/* Returns whether anything was read. */
static bool read_streams(struct capture *capture, struct pollfd *fds, double deadline, size_t limit)
{
    GString *texts[STREAMS] = {capture->out, capture->err};
    char block[16384];

    if (!clock_poll(fds, STREAMS, deadline))
        return false;
    for (int i = 0; i < STREAMS; i++) {
        if (!fds[i].revents)
            continue;
        ssize_t count = read(fds[i].fd, block, sizeof block);
        if (count > 0)
            g_string_append_len(texts[i], block, count);
        else
            fds[i].fd = -1;
        if (texts[i]->len > limit) {
            g_string_truncate(texts[i], limit);
            capture->truncated = true;
        }
    }
    return true;
}

/* Waits for the process and not for the end of its output, which a background child can hold. */
static void follow(struct capture *capture, pid_t pid, struct pollfd *fds, double deadline,
                   size_t limit)
{
    const double check_every = 0.02;
    bool exited = false;

    while (!exited && !capture->truncated && clock_now() < deadline) {
        if (fds[OUT].fd < 0 && fds[ERR].fd < 0) {
            exited = process_wait(pid, deadline, &capture->status);
        } else {
            read_streams(capture, fds, MIN(deadline, clock_now() + check_every), limit);
            exited = waitpid(pid, &capture->status, WNOHANG) == pid;
        }
    }
    if (!exited) {
        process_kill(pid);
        capture->status = -1;
        capture->timed_out = !capture->truncated;
    }
    while (!capture->truncated && read_streams(capture, fds, 0, limit))
        continue;
}

struct capture capture_run(struct process_spec spec, double deadline, size_t limit)
{
    struct capture capture = {
        .status = W_EXITCODE(126, 0), .out = g_string_new(NULL), .err = g_string_new(NULL)};
    g_autoptr(GError) error = NULL;
    int pipes[STREAMS][2] = {{-1, -1}, {-1, -1}};
    pid_t pid = -1;

    if (pipe2(pipes[OUT], O_CLOEXEC) == 0 && pipe2(pipes[ERR], O_CLOEXEC) == 0) {
        spec.no_input = true;
        spec.out = pipes[OUT][1];
        spec.err = pipes[ERR][1];
        spec.group = PROCESS_OWN_GROUP;
        pid = process_spawn(&spec, &error);
    } else {
        error_from_errno(&error, "cannot start %s", spec.argv[0]);
    }
    struct pollfd fds[STREAMS];
    for (int i = 0; i < STREAMS; i++) {
        fds[i] = (struct pollfd){.fd = pipes[i][0], .events = POLLIN};
        if (pipes[i][1] >= 0)
            close(pipes[i][1]);
    }
    if (pid > 0)
        follow(&capture, pid, fds, deadline, limit);
    else
        g_string_append(capture.err, error->message);
    for (int i = 0; i < STREAMS; i++)
        if (pipes[i][0] >= 0)
            close(pipes[i][0]);
    return capture;
}

void capture_clear(struct capture *capture)
{
    if (capture->out)
        g_string_free(capture->out, TRUE);
    if (capture->err)
        g_string_free(capture->err, TRUE);
    *capture = (struct capture){0};
}
