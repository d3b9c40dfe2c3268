#include "store/readahead.h"

#include "store/status.h"

#include <pthread.h>

enum { MOST_THREADS = 8, JOBS_FOR_A_THREAD = 16 };

struct batch {
    struct readahead *ahead;
    const struct run *run;
    int next;
};

static void *read_some(void *data)
{
    struct batch *batch = data;

    for (int i; (i = g_atomic_int_add(&batch->next, 1)) < batch->ahead->count;) {
        g_autofree char *folder = run_job_folder(batch->run, batch->ahead->first + i);
        g_autoptr(json_t) status = status_read(folder, NULL);

        if (json_text_is(status, "stage", STAGE_COLLECTED))
            batch->ahead->records[i] = g_steal_pointer(&status);
    }
    return NULL;
}

static void read_batch(struct readahead *ahead, const struct run *run, int first)
{
    struct batch batch = {ahead, run, 0};
    pthread_t threads[MOST_THREADS];
    int started = 0;

    readahead_clear(ahead);
    ahead->first = first;
    ahead->count = MIN(READAHEAD_JOBS, run_job_count(run) - first);
    int wanted =
        MIN(MIN((int)g_get_num_processors(), MOST_THREADS), ahead->count / JOBS_FOR_A_THREAD);
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, read_some, &batch) == 0)
        started++;
    read_some(&batch);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}

json_t *readahead_take(struct readahead *ahead, const struct run *run, int job)
{
    if (job < ahead->first || job >= ahead->first + ahead->count)
        read_batch(ahead, run, job);
    return job - ahead->first < ahead->count ? g_steal_pointer(&ahead->records[job - ahead->first])
                                             : NULL;
}

void readahead_clear(struct readahead *ahead)
{
    for (int i = 0; i < ahead->count; i++)
        json_decref(g_steal_pointer(&ahead->records[i]));
}
