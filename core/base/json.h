/* jansson, with values that it would drop or garble made safe.
 * The get functions accept NULL for the object. The put functions take over the value. */
#ifndef CORE_BASE_JSON_H
#define CORE_BASE_JSON_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Text for people: invalid UTF-8 is replaced. NULL gives null. */
json_t *json_text(const char *text);
json_t *json_textf(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* An integer if the value is one, null if it is not finite. */
json_t *json_figure(double value);
/* A path or argument, which must come back exactly: a string, or {"base64": ...}. */
json_t *json_bytes(const char *bytes);
json_t *json_bytes_list(const char *const *list);
/* The caller frees these. */
char *json_bytes_dup(const json_t *value);
char **json_bytes_list_dup(const json_t *list);
/* A scalar, or a list of them, as people write it; NULL for null. */
char *json_scalar_dup(const json_t *value);

void json_put(json_t *object, const char *key, json_t *value);
void json_put_text(json_t *object, const char *key, const char *text);
void json_put_number(json_t *object, const char *key, double value);
/* Share from[key], or put null. */
void json_put_from(json_t *object, const json_t *from, const char *key);
/* The object or array at key, created if it is missing. */
json_t *json_ensure_object(json_t *object, const char *key);
json_t *json_ensure_array(json_t *object, const char *key);
/* Append text to an array of strings unless it is there. */
void json_add_unique(json_t *array, const char *text);
/* The strings of an array as one. The caller frees it. */
char *json_join(const json_t *array, const char *separator);

/* NULL, NaN, 0 or false if the key is missing or has another type. */
const char *json_get_text(const json_t *object, const char *key);
double json_get_number(const json_t *object, const char *key);
int json_get_int(const json_t *object, const char *key);
bool json_get_bool(const json_t *object, const char *key);
char *json_get_bytes_dup(const json_t *object, const char *key);
bool json_text_is(const json_t *object, const char *key, const char *text);
/* Follow keys and indexes joined by dots. */
json_t *json_get_path(json_t *object, const char *path);
/* Write a value on one line, and free it. */
void json_print(json_t *owned_value, FILE *out);

/* Loops that declare their own variables. */
#define JSON_EACH_MEMBER(object, key, value)                                                       \
    for (const char *key = json_object_iter_key(json_object_iter((json_t *)(object))); key;        \
         key = json_object_iter_key(                                                               \
             json_object_iter_next((json_t *)(object), json_object_key_to_iter(key))))             \
        for (json_t *value = json_object_iter_value(json_object_key_to_iter(key)); value;          \
             value = NULL)
#define JSON_EACH_ITEM(array, value)                                                               \
    for (size_t value##_index = 0; value##_index < json_array_size(array); value##_index++)        \
        for (json_t *value = json_array_get(array, value##_index); value; value = NULL)

#endif
