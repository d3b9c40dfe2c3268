#include <iops/helpers.h>

#include <string.h>

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

static char *skip_blanks(char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}

static char *cut(char **cursor, char *start, char *end)
{
    if (!*start)
        return NULL;
    *cursor = *end ? end + 1 : end;
    *end = '\0';
    return start;
}

char *iops_next_line(char **cursor)
{
    return cut(cursor, *cursor, strchrnul(*cursor, '\n'));
}

char *iops_next_word(char **cursor)
{
    char *start = skip_blanks(*cursor), *end = start;

    while (*end && !is_blank(*end))
        end++;
    return cut(cursor, start, end);
}

bool iops_next_u64(char **cursor, uint64_t *value)
{
    char *start = skip_blanks(*cursor), *end = start;
    uint64_t parsed = 0;

    for (; *end >= '0' && *end <= '9'; end++)
        if (__builtin_mul_overflow(parsed, 10, &parsed) ||
            __builtin_add_overflow(parsed, *end - '0', &parsed))
            return false;
    if (end == start || (*end && !is_blank(*end)))
        return false;
    *cursor = end;
    *value = parsed;
    return true;
}
