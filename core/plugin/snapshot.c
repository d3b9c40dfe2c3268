#include "plugin/snapshot.h"

#include "base/capture.h"
#include "base/file.h"

#include <string.h>
#include <unistd.h>

enum { SIZE_LIMIT = 16 << 20, READ_SECONDS = 3 };

char *snapshot_path(const char *spool, const char *source)
{
    return g_strdup_printf("%s/environment.%s", spool, source);
}

/* The hook can only write bash's declarations, so bash has to read them back. */
static bool load_declarations(const char *path, struct invocation *final, double deadline)
{
    g_autofree char *text = file_read(path, SIZE_LIMIT, NULL, NULL);
    g_autofree char *bash = g_find_program_in_path("bash");
    char *argv[] = {bash, "--norc", "-c", ". \"$0\"; exec /usr/bin/env -0", (char *)path, NULL};
    char *nothing[] = {NULL};

    if (!bash || !text || !g_str_has_suffix(text, "#end\n"))
        return false;
    struct capture capture =
        capture_run((struct process_spec){.argv = argv, .environment = nothing},
                    MIN(deadline, clock_now() + READ_SECONDS), SIZE_LIMIT);
    if (capture.status == 0) {
        GPtrArray *variables = g_ptr_array_new();
        const char *end = capture.out->str + capture.out->len;

        for (const char *entry = capture.out->str; entry < end; entry += strlen(entry) + 1)
            g_ptr_array_add(variables, g_strdup(entry));
        g_ptr_array_add(variables, NULL);
        final->environment = (char **)g_ptr_array_free(variables, FALSE);
        final->directory = g_strdup(g_environ_getenv(final->environment, "PWD"));
    }
    capture_clear(&capture);
    return final->environment;
}

const char *snapshot_load(const char *spool, struct invocation *final, double deadline)
{
    g_autofree char *explicit = snapshot_path(spool, SNAPSHOT_EXPLICIT);
    g_autofree char *shell = snapshot_path(spool, SNAPSHOT_SHELL);
    const char *source = SNAPSHOT_INITIAL;

    if (invocation_load(explicit, final))
        source = SNAPSHOT_EXPLICIT;
    else if (load_declarations(shell, final, deadline))
        source = SNAPSHOT_SHELL;
    /* Scripts often delete the scratch folder that they worked in. */
    if (final->directory && access(final->directory, X_OK) != 0)
        g_clear_pointer(&final->directory, g_free);
    return source;
}
