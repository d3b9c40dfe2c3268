#include "base/text.h"
#include "config/source.h"
#include "suites.h"

static bool read_text(config_t *config, const char *text, GError **error)
{
    config_init(config);
    return source_parse(config, "f.cfg", text, strlen(text), error);
}

static const struct {
    const char *text;
    long long value;
} integers[] = {
    {"n = 4294967296;", 4294967296},
    {"n = -2147483649", -2147483649},
    {"n = 9223372036854775807L;", G_MAXINT64},
    {"\xEF\xBB\xBF# 1 \"\r\nn\t=\r\n 7; // no newline", 7},
    {"s = \"n = 1; \\\" # \"; /* n = 2; */ l = [1, 2.5,]; n = 3;", 3},
};

START_TEST(integers_keep_all_their_bits)
{
    config_t config;
    long long value = 0;

    ck_assert(read_text(&config, integers[_i].text, NULL));
    ck_assert(config_lookup_int64(&config, "n", &value));
    ck_assert_int_eq(value, integers[_i].value);
    config_destroy(&config);
}
END_TEST

static const char *const refusals[][2] = {
    {"\nn = 9223372036854775808;", "f.cfg:2: '9223372036854775808' does not fit"},
    {"n = 010;", "octal"},
    {"n = 0x10;", "not a number"},
    {"n = 10s;", "without a unit"},
    {"n = 1e999;", "not a number"},
    {"s = 'a';", "double quotes"},
    {"s = \xE2\x80\x9Cx\xE2\x80\x9D;", "U+201C"},
    {"a = 1;\ns = \"caf\xE9\";", "f.cfg:2: this is not UTF-8"},
    {"a = 1;\ns = \"open;\n\n", "f.cfg:2: this string has no closing"},
    {"b = yes;", "true or false"},
    {"@include \"x\"", "not supported"},
    {"a = 1;\na = 2;", "f.cfg:2: duplicate"},
    {"a = ((((((((((((((((((((((((((((((((((1", "past the limit"},
};

START_TEST(doubtful_text_is_refused_with_its_line_and_cause)
{
    g_autoptr(GError) error = NULL;
    config_t config;

    ck_assert(!read_text(&config, refusals[_i][0], &error));
    ASSERT_CONTAINS(error->message, refusals[_i][1]);
    config_destroy(&config);
}
END_TEST

START_TEST(any_words_survive_a_shell)
{
    const char alphabet[] = "ab=-~ \t\n'\"\\$`*?[]{}();&|<>#!\xE9";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) expected = g_string_new(NULL);
    g_autofree char *printed = NULL;

    for (int i = 0; i < 500; i++) {
        char word[6] = "";

        for (int length = g_rand_int_range(random, 0, sizeof word); length > 0; length--)
            word[length - 1] = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
        g_ptr_array_add(words, g_strdup(word));
        g_string_append_printf(expected, "%s,", word);
    }
    g_ptr_array_add(words, NULL);
    g_autofree char *joined = text_shell_join((const char *const *)words->pdata);
    g_autofree char *code = g_strconcat("printf %s, ", joined, NULL);
    ck_assert(g_spawn_sync(NULL, (char *[]){"/bin/bash", "-c", code, NULL}, NULL, 0, NULL, NULL,
                           &printed, NULL, NULL, NULL));
    ck_assert_str_eq(printed, expected->str);
}
END_TEST

void add_config_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, integers_keep_all_their_bits, integers);
    ADD_TABLE_TEST(tests, doubtful_text_is_refused_with_its_line_and_cause, refusals);
    tcase_add_test(tests, any_words_survive_a_shell);
}
