#include "rrd/slurm_conf.h"

#include <math.h>
#include <string.h>

enum field { PATTERN, SOURCE, LOWER_LIMIT, UPPER_LIMIT, UNUSED };

static const struct key {
    const char *name;
    enum field field;
    bool of_temperature;
} keys[] = {
    {"EnergyPathRRD", PATTERN, false}, {"TempPathRRD", PATTERN, true},
    {"EnergyRRA", SOURCE, false},      {"TempRRA", SOURCE, true},
    {"MinWatt", LOWER_LIMIT, false},   {"MinTemp", LOWER_LIMIT, true},
    {"MaxWatt", UPPER_LIMIT, false},   {"MaxTemp", UPPER_LIMIT, true},
    {"JobData", UNUSED, false},        {"NodeData", UNUSED, false},
    {"SwitchData", UNUSED, false},     {"ColdDoorData", UNUSED, false},
};

static char *apply(const struct key *key, const char *value, struct quantity *quantity)
{
    char *end, **text = key->field == PATTERN ? &quantity->pattern : &quantity->source;
    double limit = g_ascii_strtod(value, &end);

    if (key->field == PATTERN || key->field == SOURCE) {
        g_free(*text);
        *text = *value ? g_strdup(value) : NULL;
        quantity->sole_source_serves = true;
    } else if (key->field != UNUSED && (!*value || *end || !isfinite(limit))) {
        return g_strdup_printf("%s must be a number, not '%s'", key->name, value);
    }
    /* SLURM takes only what is strictly between its limits. */
    if (key->field == LOWER_LIMIT)
        quantity->min = nextafter(limit, INFINITY);
    else if (key->field == UPPER_LIMIT)
        quantity->max = nextafter(limit, -INFINITY);
    return NULL;
}

static char *parse_line(const char *line, const GRegex *pair, struct quantity *power,
                        struct quantity *temperature)
{
    char *problem = NULL;

    while (!problem && *(line += strspn(line, " \t")) && *line != '#') {
        g_autoptr(GMatchInfo) match = NULL;
        const struct key *key = keys;
        int length = 0;

        if (!g_regex_match(pair, line, 0, &match))
            return g_strdup_printf("expected Key=value, not '%.40s'", line);
        g_autofree char *name = g_match_info_fetch(match, 1), *value = g_match_info_fetch(match, 2);
        while (key < keys + G_N_ELEMENTS(keys) && g_ascii_strcasecmp(key->name, name) != 0)
            key++;
        if (key == keys + G_N_ELEMENTS(keys))
            return g_strdup_printf("'%s' is no key of ext_sensors.conf", name);
        problem = apply(key, value, key->of_temperature ? temperature : power);
        g_match_info_fetch_pos(match, 0, NULL, &length);
        line += length;
    }
    return problem;
}

char *slurm_conf_parse(const char *text, struct quantity *power, struct quantity *temperature)
{
    const char *mark = "\xEF\xBB\xBF";
    g_auto(GStrv) lines = g_regex_split_simple(
        "\r\n?|\n", text + (g_str_has_prefix(text, mark) ? strlen(mark) : 0), G_REGEX_RAW, 0);
    g_autoptr(GRegex) pair =
        g_regex_new("^(\\w+)[ \t]*=[ \t]*(?|\"([^\"]*)\"|([^ \t#\"]*))", G_REGEX_RAW, 0, NULL);

    for (char **line = lines; *line; line++) {
        g_autofree char *problem = parse_line(*line, pair, power, temperature);

        if (problem)
            return g_strdup_printf("%td: %s", line - lines + 1, problem);
    }
    return NULL;
}
