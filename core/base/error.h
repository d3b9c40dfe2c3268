/* Errors travel as text in a GError; the code is an errno value, or 0. */
#ifndef CORE_BASE_ERROR_H
#define CORE_BASE_ERROR_H

#include <glib.h>
#include <stdbool.h>

/* Both return false, so that a function can end with them. */
bool error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Appends the text of errno. */
bool error_from_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Write "iops: MESSAGE" to stderr, for what cannot wait for a command to return. */
void error_print(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The formatted text of the enclosing variadic function. The caller frees it. */
#define FORMAT_ARGUMENTS(format)                                                                   \
    __extension__({                                                                                \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        char *formatted = g_strdup_vprintf(format, arguments);                                     \
        va_end(arguments);                                                                         \
        formatted;                                                                                 \
    })

#endif
