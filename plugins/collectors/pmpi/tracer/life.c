/* From the shim's first call to MPI_Finalize. */
#include "pmpi/meeting.h"
#include "pmpi/tracer/launch.h"
#include "pmpi/tracer/notices.h"
#include "pmpi/tracer/parts.h"
#include "pmpi/tracer/profiles.h"
#include "pmpi/tracer/wrappers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>

#if TICKS_HAVE_COUNTER
#include <cpuid.h>
#endif

/* The kernel stops using the counter when it finds that the cores' copies disagree. */
static bool has_even_counter(void)
{
#if TICKS_HAVE_COUNTER
    const unsigned invariant = 1 << 8;
    unsigned unused, power = 0;
    char source[32] = "";
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");

    if (file && !fgets(source, sizeof source, file))
        *source = '\0';
    if (file)
        fclose(file);
    __get_cpuid(0x80000007, &unused, &unused, &unused, &power);
    return strcmp(source, "tsc\n") == 0 ||
           (power & invariant && strcmp(source, "hpet\n") != 0 && strcmp(source, "acpi_pm\n") != 0);
#else
    return false;
#endif
}

HOOKUP_EXPORT hookup_attach iops_tracer_attach;

void iops_tracer_attach(struct hookup *hookup)
{
    void *memory = mmap(NULL, sizeof(struct segment), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        return;
    tracer.segment = memory;
    tracer.linked = hookup->linked;
    tracer.counter = tracer.segment->counter = has_even_counter();
    tracer.segment->anchor = ticks_anchor(tracer.counter);
    wrappers_install(hookup->calls);
    hookup->change_profile = profiles_change;
    hookup->profile_communicator = profiles_create_for;
    hookup->change_all_profiles = profiles_change_all;
    hookup->before_aio = notices_before_aio;
}

/* Returns 0 or an error number. The space is taken now: a mapped page that a full file system
 * cannot supply would kill the rank, as would a write past its limit. */
static int move_into(int fd)
{
    const struct segment *old = tracer.segment;
    struct rlimit limit;

    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < sizeof *old)
        return EFBIG;
    int problem = posix_fallocate(fd, 0, sizeof *old);
    if (problem)
        return problem;
    /* The lock lasts as long as the mapping, which tells the worker when this process is gone. */
    void *shared = flock(fd, LOCK_EX) == 0
                       ? mmap(NULL, sizeof *old, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                       : MAP_FAILED;
    if (shared == MAP_FAILED)
        return errno;
    memcpy(shared, old,
           (size_t)((const char *)&old->profiles[old->profile_count] - (const char *)old));
    munmap(tracer.segment, sizeof *old);
    tracer.segment = shared;
    return 0;
}

static bool share_with_worker(void)
{
    struct meeting_file file;
    char text[256];

    if (!meeting_begin(&file))
        return false;
    int problem = move_into(file.fd);
    meeting_end(&file, problem ? NULL : SEGMENT_SUFFIX);
    snprintf(text, sizeof text, "a rank ran untraced, as it got no space in /dev/shm: %s",
             strerror(problem));
    if (problem)
        meeting_leave_note(text);
    return !problem;
}

static void describe_rank(struct segment *segment)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length;

    segment->size = sizeof *segment;
    segment->pid = getpid();
    PMPI_Comm_rank(MPI_COMM_WORLD, &segment->rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &segment->ranks);
    PMPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    for (char *tab = version; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    snprintf(segment->library, sizeof segment->library, "%.63s", version);
    snprintf(segment->program, sizeof segment->program, "%s", program_invocation_short_name);
    launch_identify(segment->launch, sizeof segment->launch);
}

static int begin(int code, uint64_t entered)
{
    struct segment *segment = tracer.segment;
    int level = MPI_THREAD_SINGLE, saved_errno = errno;

    if (code != MPI_SUCCESS || segment->size)
        return code;
    segment->marks[0] = (struct mark){entered, tracer_now()};
    PMPI_Query_thread(&level);
    tracer.threaded = level == MPI_THREAD_MULTIPLE;
    describe_rank(segment);
    profiles_begin();
    segment->seconds_per_tick = ticks_seconds_each(segment->anchor, ticks_anchor(tracer.counter));
    tracer.shortest_window = (uint64_t)(1e-3 / segment->seconds_per_tick);
    segment->began = tracer_now();
    bool shared = share_with_worker();
    tracer.linked |= getenv(PARTS_VARIABLE) != NULL;
    tracer.on = shared || tracer.linked;
    tracer_choose_way();
    profiles_print_notes();
    errno = saved_errno;
    return code;
}

int wrap_Init(int *argc, char ***argv)
{
    uint64_t entered = tracer_now();

    return begin(NEXT(Init)(argc, argv), entered);
}

int wrap_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    uint64_t entered = tracer_now();

    return begin(NEXT(Init_thread)(argc, argv, required, provided), entered);
}

/* False if there was nothing to end. */
static bool end(enum rank_state state)
{
    struct segment *segment = tracer.segment;

    if (!tracer.on)
        return false;
    tracer.on = tracer.plain = false;
    segment->ended = tracer_now();
    segment->seconds_per_tick = ticks_seconds_each(segment->anchor, ticks_anchor(tracer.counter));
    atomic_store(&segment->state, state);
    return true;
}

int wrap_Finalize(void)
{
    bool reporting = end(RANK_FINALIZED) && tracer.linked;

    if (reporting)
        parts_leave(tracer.segment);
    int code = NEXT(Finalize)();
    if (reporting && tracer.segment->rank == 0)
        parts_gather(tracer.segment);
    return code;
}

int wrap_Abort(MPI_Comm comm, int code)
{
    end(RANK_ABORTED);
    return NEXT(Abort)(comm, code);
}
