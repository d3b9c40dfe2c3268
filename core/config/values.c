#include "config/values.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

json_t *values_where(const struct origin *origin, const config_setting_t *setting)
{
    return origin->has_lines
               ? json_textf("%s:%u", origin->name, config_setting_source_line(setting))
               : json_text(origin->name);
}

bool values_locate(const struct origin *origin, const config_setting_t *setting, GError **error)
{
    g_autoptr(json_t) where = values_where(origin, setting);

    g_prefix_error(error, "%s: ", json_string_value(where));
    return false;
}

bool values_refuse(const struct origin *origin, const config_setting_t *setting, GError **error,
                   const char *format, ...)
{
    g_autofree char *text = FORMAT_ARGUMENTS(format);

    error_set(error, "%s", text);
    return values_locate(origin, setting, error);
}

static bool expected(const struct origin *origin, const config_setting_t *setting, const char *what,
                     GError **error)
{
    const config_setting_t *named = setting;

    while (!config_setting_name(named))
        named = config_setting_parent(named);
    error_set(error, "'%s' must be %s", config_setting_name(named), what);
    return values_locate(origin, named, error);
}

bool values_expect_group(const struct origin *origin, const config_setting_t *setting,
                         GError **error)
{
    return config_setting_is_group(setting) ||
           expected(origin, setting, "a group: { name = value; ... }", error);
}

static json_t *read_number(const struct origin *origin, const config_setting_t *setting,
                           const json_t *option, GError **error)
{
    bool whole = json_text_is(option, "type", "int");
    json_t *min = json_object_get(option, "min"), *max = json_object_get(option, "max");
    g_autoptr(json_t) value = NULL;

    if (config_setting_type(setting) == CONFIG_TYPE_INT64)
        value = json_integer(config_setting_get_int64(setting));
    else if (config_setting_type(setting) == CONFIG_TYPE_FLOAT)
        value = json_figure(config_setting_get_float(setting));
    if (!value || (whole && !json_is_integer(value))) {
        expected(origin, setting, whole ? "a whole number" : "a number", error);
        return NULL;
    }
    if ((json_is_number(min) && json_number_value(value) < json_number_value(min)) ||
        (json_is_number(max) && json_number_value(value) > json_number_value(max))) {
        g_autofree char *low = json_scalar_dup(min), *high = json_scalar_dup(max);
        g_autofree char *given = json_scalar_dup(value);
        g_autofree char *range = g_strdup_printf("from %s to %s, not %s", low ? low : "-infinity",
                                                 high ? high : "infinity", given);

        expected(origin, setting, range, error);
        return NULL;
    }
    return g_steal_pointer(&value);
}

static json_t *read_text(const struct origin *origin, const config_setting_t *setting,
                         const json_t *option, GError **error)
{
    const char *text = config_setting_get_string(setting);
    const json_t *choices = json_object_get(option, "choices");
    bool path = g_str_has_prefix(json_get_text(option, "type"), "path");

    if (!text || (path && !*text)) {
        expected(origin, setting, path ? "a path in double quotes" : "text in double quotes",
                 error);
        return NULL;
    }
    if (choices && g_strcmp0(text_nearest(text, choices), text) != 0) {
        g_autofree char *listed = json_join(choices, "\", \"");
        g_autofree char *what = g_strdup_printf("one of \"%s\"", listed);

        expected(origin, setting, what, error);
        return NULL;
    }
    if (!path)
        return json_bytes(text);
    g_autofree char *at_home =
        g_str_has_prefix(text, "~/") ? g_build_filename(g_get_home_dir(), text + 2, NULL) : NULL;
    g_autofree char *absolute = file_absolute(at_home ? at_home : text, origin->folder);
    return json_bytes(absolute);
}

static json_t *read_list(const struct origin *origin, const config_setting_t *setting,
                         const json_t *option, GError **error)
{
    g_autoptr(json_t) items = json_array();
    bool list = config_setting_is_list(setting);

    for (int i = 0; i < (list ? config_setting_length(setting) : 1); i++) {
        const config_setting_t *item = list ? config_setting_get_elem(setting, i) : setting;
        json_t *value = json_text_is(option, "type", "reals")
                            ? read_number(origin, item, option, error)
                            : read_text(origin, item, option, error);

        if (json_array_append_new(items, value) != 0)
            return NULL;
    }
    return g_steal_pointer(&items);
}

static bool read_entry(const struct origin *origin, const config_setting_t *setting,
                       const json_t *map, json_t *entries, GError **error)
{
    json_t *members = json_object_get(map, "members");
    const char *first = json_object_iter_key(json_object_iter(members));
    json_t *entry = json_ensure_object(entries, config_setting_name(setting));

    if (!config_setting_is_group(setting))
        return values_read(origin, setting, json_object_get(members, first), entry, first, error);
    VALUES_EACH (setting, member)
        if (!values_read_member(origin, member, members, NULL, entry, error))
            return false;
    if (json_object_get(entry, first))
        return true;
    error_set(error, "'%s' needs a '%s'", config_setting_name(setting), first);
    return values_locate(origin, setting, error);
}

static bool read_map(const struct origin *origin, const config_setting_t *setting,
                     const json_t *option, json_t *entries, GError **error)
{
    if (!values_expect_group(origin, setting, error))
        return false;
    VALUES_EACH (setting, entry)
        if (!read_entry(origin, entry, option, entries, error))
            return false;
    return true;
}

bool values_read(const struct origin *origin, const config_setting_t *setting, const json_t *option,
                 json_t *into, const char *key, GError **error)
{
    json_t *value;

    if (json_text_is(option, "type", "map"))
        return read_map(origin, setting, option, json_ensure_object(into, key), error);
    if (json_text_is(option, "type", "bool")) {
        if (config_setting_type(setting) != CONFIG_TYPE_BOOL)
            return expected(origin, setting, "true or false", error);
        value = json_boolean(config_setting_get_bool(setting));
    } else if (json_text_is(option, "type", "int") || json_text_is(option, "type", "real")) {
        value = read_number(origin, setting, option, error);
    } else if (json_text_is(option, "type", "strings") || json_text_is(option, "type", "paths") ||
               json_text_is(option, "type", "reals")) {
        value = read_list(origin, setting, option, error);
    } else {
        value = read_text(origin, setting, option, error);
    }
    return json_object_set_new(into, key, value) == 0;
}

bool values_read_member(const struct origin *origin, const config_setting_t *setting,
                        const json_t *options, const char *const *also_known, json_t *into,
                        GError **error)
{
    const char *name = config_setting_name(setting);
    const json_t *option = json_object_get(options, name), *rest = json_object_get(options, "*");

    if (option && option != rest)
        return values_read(origin, setting, option, into, name, error);
    if (rest)
        return read_entry(origin, setting, rest, json_ensure_object(into, "*"), error);
    g_autoptr(json_t) known = json_bytes_list(also_known);
    JSON_EACH_MEMBER (options, key, declared)
        json_array_append_new(known, json_string(key));
    const char *nearest = text_nearest(name, known);
    if (nearest)
        error_set(error, "unknown key '%s'; did you mean '%s'?", name, nearest);
    else
        error_set(error, "unknown key '%s'; this group takes no keys", name);
    return values_locate(origin, setting, error);
}
