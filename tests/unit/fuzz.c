/* The fuzz targets, on their seeds and on a fixed series of mutations of them. */
#include "../fuzz/targets.h"
#include "base/file.h"
#include "suites.h"

enum { MUTATIONS = 40 };

START_TEST(a_parser_keeps_its_promises_on_any_input)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autofree char *scratch = scratch_path(""),
                    *folder =
                        g_build_filename(FIXTURES, "../fuzz/seeds", fuzz_targets[_i].name, NULL);
    g_auto(GStrv) names = file_list(folder);

    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    ck_assert_ptr_nonnull(names[0]);
    for (char **name = names; *name; name++)
        for (int round = 0; round < MUTATIONS; round++) {
            g_autofree char *path = g_build_filename(folder, *name, NULL);
            size_t length;
            g_autofree char *text = file_read(path, 1 << 20, &length, NULL);

            for (int i = 0; i < round % 5; i++)
                text[g_rand_int(random) % length] = text[g_rand_int(random) % length];
            fuzz_targets[_i].run(text, length, scratch);
        }
}
END_TEST

void add_fuzz_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, a_parser_keeps_its_promises_on_any_input, fuzz_targets);
}
