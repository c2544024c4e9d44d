#include "wire/values.h"
#include "session/framing.h"

#include <criterion/criterion.h>

Test(values, a_run_token_has_one_spelling) {
    cw_writer writer = {0};
    cw_write_run(&writer, (cw_run){UINT64_MAX, 0xA0, 0});
    cr_assert_str_eq(cw_writer_text(&writer), "\"ffffffffffffffff-a0-0\"");
    cw_writer_free(&writer);
    cw_run run;
    cr_assert(cw_parse_run("ffffffffffffffff-a0-0", &run));
    cr_assert(run.epoch == UINT64_MAX && run.agent == 0xA0 && run.number == 0);
    const char *const others[] = {"",       "1-2",  "1-2-3-",        "1-02-3",
                                  "1-A0-3", "1--3", "1-2-100000000", "10000000000000001-2-3"};
    for (size_t i = 0; i < CW_COUNT_OF(others); i++) {
        cr_assert_not(cw_parse_run(others[i], &run), "%s", others[i]);
    }
}

Test(values, an_integer_id_and_its_text_share_a_key) {
    cr_assert_eq(cw_id_key((cw_id){.text = "7"}), cw_id_key((cw_id){.number = 7}));
    cr_assert_eq(cw_id_key((cw_id){.text = "-7"}), cw_id_key((cw_id){.number = -7}));
    cr_assert_neq(cw_id_key((cw_id){.text = "07"}), cw_id_key((cw_id){.number = 7}));
    cr_assert_neq(cw_id_key((cw_id){.text = "-0"}), cw_id_key((cw_id){.number = 0}));
}

Test(values, only_a_whole_token_matches) {
    cr_assert(cw_secret_matches("abc", "abc"));
    const char *const wrong[] = {"", "ab", "abcabc", "abC", "xyx"};
    for (size_t i = 0; i < CW_COUNT_OF(wrong); i++) {
        cr_assert_not(cw_secret_matches("abc", wrong[i]));
    }
    cr_assert_not(cw_secret_matches(" ", " "));
}

Test(values, percentiles_are_close) {
    for (uint64_t scale = 1; scale <= 100000000; scale *= 10) {
        cw_histogram histogram = {0};
        for (uint64_t i = 1; i <= 1000; i++) {
            cw_histogram_add(&histogram, i * scale);
        }
        cr_assert_float_eq((double)cw_histogram_percentile(&histogram, 0.5) / scale, 500, 17);
        cr_assert_float_eq((double)cw_histogram_percentile(&histogram, 0.99) / scale, 990, 33);
        cr_assert_eq(cw_histogram_percentile(&histogram, 1), 1000 * scale);
    }
}

Test(values, the_table_has_every_limit_and_the_readers_defaults) {
    cr_assert_eq(cw_limit_table[sizeof(cw_limits) / sizeof(uint64_t)].name, NULL);
    for (size_t i = 0; i < sizeof(cw_limits) / sizeof(uint64_t); i++) {
        const cw_limit *limit = &cw_limit_table[i];
        cr_assert_eq(limit->offset, i * sizeof(uint64_t), "%s", limit->name);
        cr_assert(limit->min <= limit->initial && limit->initial <= limit->max, "%s", limit->name);
    }
    cw_limits limits = cw_default_limits();
    cw_brain_limits brains = cw_limits_for_brains(&limits);
    cr_assert_arr_eq(&brains, &cw_default_brain_limits, sizeof brains);
}
