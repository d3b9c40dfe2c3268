#include "pmpi/shim/binding.h"

#include "pmpi/meeting.h"
#include "pmpi/shim/entries.h"
#include "pmpi/shim/objects.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRACER_FOLDER "iops/mpi"

static struct hookup hookup;
static atomic_bool bound;

static bool is_ours(const void *address)
{
    Dl_info theirs, ours;

    return dladdr(address, &theirs) && dladdr(&hookup, &ours) && theirs.dli_fbase == ours.dli_fbase;
}

/* Python loads MPI privately, where RTLD_NEXT does not look. */
static void *find_anywhere(const char *symbol)
{
    void *found = dlsym(RTLD_NEXT, symbol);
    char path[PATH_MAX];

    for (int i = 0; !found && objects_path(i, path, sizeof path); i++) {
        void *object = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;

        if (!object)
            continue;
        found = dlsym(object, symbol);
        if (found && is_ours(found))
            found = NULL;
        dlclose(object);
    }
    return found;
}

any_function *binding_find_next(const char *symbol)
{
    return (any_function *)find_anywhere(symbol);
}

/* The number in the file's name is that of the library's ABI. */
static const char *family_of(void *library, const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') : path;

    if (dlsym(library, "ompi_mpi_comm_world") && strstr(name, ".so.40"))
        return "openmpi";
    return dlsym(library, "MPIR_Dup_fn") && strstr(name, ".so.12") ? "mpich" : NULL;
}

static void decline(const char *library, const char *why)
{
    char text[PATH_MAX + 512];

    snprintf(text, sizeof text, "a program with the MPI library %s ran untraced: %.400s", library,
             why);
    if (!meeting_leave_note(text) && hookup.linked)
        fprintf(stderr, "pspmpi: %s\n", text);
}

static void attach_tracer(void *library, const char *library_path)
{
    const char *family = family_of(library, library_path);
    char own[PATH_MAX], path[PATH_MAX + 64];
    Dl_info self;

    if (!family) {
        decline(library_path, "it has the ABI of neither Open MPI nor MPICH");
        return;
    }
    if (!dladdr(&hookup, &self) || !realpath(self.dli_fname, own))
        return;
    *strrchr(own, '/') = '\0';
    snprintf(path, sizeof path, "%s/" TRACER_FOLDER "/%s.so", own, family);
    void *tracer = dlopen(path, RTLD_LAZY);
    hookup_attach *attach = tracer ? (hookup_attach *)dlsym(tracer, HOOKUP_SYMBOL) : NULL;
    if (attach) {
        attach(&hookup);
        return;
    }
    char why[400];
    snprintf(why, sizeof why, "configure iops with --with-mpicc for it (%.300s)", dlerror());
    decline(library_path, why);
}

static void bind_to_mpi(void)
{
    void *init = find_anywhere("PMPI_Init");
    Dl_info where;

    if (!init || !dladdr(init, &where))
        return;
    /* A tracer names no library, as each vendor's has another name; so it needs a global one. */
    void *library = dlopen(where.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    if (!library)
        return;
    for (int entry = 0; entry < ENTRY_COUNT; entry++) {
        void *next = dlsym(RTLD_NEXT, entries_name(entry));

        hookup.calls[entry] = (any_function *)(next ? next : dlsym(library, entries_name(entry)));
    }
    hookup.linked = objects_need("libpspmpi.so");
    attach_tracer(library, where.dli_fname);
    objects_redirect_fortran();
    dlerror(); /* our failed look-ups are not the program's */
    atomic_store(&bound, true);
}

const struct hookup *binding_peek(void)
{
    return atomic_load(&bound) ? &hookup : NULL;
}

const struct hookup *binding_get(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

    if (binding_peek())
        return &hookup;
    pthread_mutex_lock(&mutex);
    if (!binding_peek())
        bind_to_mpi();
    pthread_mutex_unlock(&mutex);
    return binding_peek();
}
