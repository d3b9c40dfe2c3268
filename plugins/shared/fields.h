/* Short forms for the plugins that read and write JSON. */
#ifndef PLUGINS_SHARED_FIELDS_H
#define PLUGINS_SHARED_FIELDS_H

#include <glib.h>
#include <jansson.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

#define EACH_ITEM(array, item)                                                                     \
    for (size_t item##_index = 0; item##_index < json_array_size(array); item##_index++)           \
        for (json_t *item = json_array_get(array, item##_index); item; item = NULL)

#define EACH_MEMBER(object, key, value)                                                            \
    for (const char *key = json_object_iter_key(json_object_iter((json_t *)(object))); key;        \
         key = json_object_iter_key(                                                               \
             json_object_iter_next((json_t *)(object), json_object_key_to_iter(key))))             \
        for (json_t *value = json_object_get(object, key); value; value = NULL)

/* An integer if it is one, null if it is not finite. */
static inline json_t *figure(double value)
{
    if (!isfinite(value))
        return json_null();
    return value == floor(value) && fabs(value) < 0x1p62 ? json_integer((json_int_t)value)
                                                         : json_real(value);
}

static inline void put_number(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, figure(value));
}

/* Takes at most limit bytes, and replaces what is not UTF-8. */
static inline void put_text(json_t *object, const char *key, const char *text, size_t limit)
{
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)strnlen(text, limit));

    json_object_set_new(object, key, json_string(valid));
}

/* NaN if it is not there. */
static inline double number_of(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* 0 if it is not there. */
static inline double amount_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static inline const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

static inline bool is_set(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

#endif
