#include "pmpi/tracer/notices.h"

#include <signal.h>

/* Each piece's notice costs a short-lived thread, so small and many pieces get none. */
enum { NOTICES = 32, MOST_PIECES = 4, SMALLEST_PIECE = 64 << 10 };

static struct notice {
    _Atomic uint64_t ended_at;
    uint64_t bytes;
    int pieces;
    atomic_int holders; /* the request, and each piece in flight */
} notices[NOTICES + 1];

void notices_release(uint8_t notice)
{
    if (notice)
        atomic_fetch_sub(&notices[notice].holders, 1);
}

void notices_begin(void)
{
    notices_release(thread.notice); /* left by a call that failed */
    thread.notice = 0;
    thread.issuing = true;
}

uint8_t notices_end(uint64_t bytes)
{
    uint8_t notice = thread.notice;

    thread.notice = 0;
    thread.issuing = false;
    if (notice && notices[notice].bytes == bytes)
        return notice;
    notices_release(notice);
    return 0;
}

static void on_piece_done(union sigval value)
{
    struct notice *notice = value.sival_ptr;
    uint64_t now = tracer_now(), known = atomic_load(&notice->ended_at);

    while (known < now && !atomic_compare_exchange_weak(&notice->ended_at, &known, now))
        continue;
    atomic_fetch_sub(&notice->holders, 1);
}

/* glibc's notice thread takes any signal, which would defeat a program that blocks some. */
static bool blocks_signals(void)
{
    sigset_t blocked;

    sigemptyset(&blocked);
    return sigprocmask(SIG_BLOCK, NULL, &blocked) != 0 || !sigisemptyset(&blocked);
}

static uint8_t take_notice(void)
{
    for (int index = 1; index <= NOTICES; index++) {
        struct notice *notice = &notices[index];

        if (atomic_compare_exchange_strong(&notice->holders, &(int){0}, 1)) {
            notice->bytes = notice->pieces = 0;
            atomic_store(&notice->ended_at, 0);
            return (uint8_t)index;
        }
    }
    return 0;
}

void notices_before_aio(struct aiocb *request)
{
    struct sigevent *event = &request->aio_sigevent;
    bool unused = event->sigev_notify == SIGEV_NONE ||
                  (event->sigev_notify == SIGEV_SIGNAL && event->sigev_signo == 0);

    if (!thread.inside || !thread.issuing || !unused || request->aio_nbytes < SMALLEST_PIECE)
        return;
    if (!thread.notice && !blocks_signals())
        thread.notice = take_notice();
    struct notice *notice = &notices[thread.notice];
    if (!thread.notice || notice->pieces++ >= MOST_PIECES)
        return;
    notice->bytes += request->aio_nbytes;
    atomic_fetch_add(&notice->holders, 1);
    *event = (struct sigevent){.sigev_notify = SIGEV_THREAD, .sigev_value.sival_ptr = notice};
    event->sigev_notify_function = on_piece_done;
}

uint64_t notices_ended_at(uint8_t notice)
{
    bool ended = notice && atomic_load(&notices[notice].holders) == 1;

    return ended ? atomic_load(&notices[notice].ended_at) : 0;
}
