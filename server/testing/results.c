#include "server/testing/results.h"

#include "server/os/log.h"

size_t cw_count_cases(const cw_test_result *result, cw_case_outcome outcome) {
    size_t count = 0;
    for (size_t index = 0; index < result->cases.count; index++) {
        count += result->cases.items[index].outcome == outcome;
    }
    return count;
}

void cw_test_result_free(cw_test_result *result) {
    CW_FREE_VECTOR(result->cases);
    cw_arena_free(&result->arena);
}

static void write_failure(cw_writer *text, const char *path, const cw_test_case *test) {
    if (test->outcome == CW_CASE_FAILED) {
        cw_write_printable(text, path);
        cw_write_format(text, ":%u:%u: failed: ", test->line, test->column);
        cw_write_printable(text, test->summary);
        CW_WRITE_LITERAL(text, "\n");
    }
    cw_write_format(text, "%s", test->details);
}

void cw_write_test_text(cw_writer *text, const cw_test_result *result) {
    size_t total = result->cases.count;
    size_t passed = cw_count_cases(result, CW_CASE_PASSED);
    for (size_t index = 0; index < total; index++) {
        if (result->cases.items[index].outcome != CW_CASE_PASSED) {
            write_failure(text, result->path, &result->cases.items[index]);
        }
    }
    cw_write_format(text, passed == total ? "ok    " : "FAIL  ");
    cw_write_printable(text, result->path);
    if (cw_count_cases(result, CW_CASE_BROKEN)) {
        CW_WRITE_LITERAL(text, ": it could not be run\n");
    } else {
        cw_write_format(text, ": %zu of %zu passed, in %.4g simulated seconds\n", passed, total,
                        result->simulated_seconds);
    }
}

// The text must be printable already, but for line feeds.
static void write_escaped(cw_writer *xml, const char *text) {
    for (; *text; text++) {
        if (strchr("&<>\"", *text)) {
            cw_write_format(xml, "&#%d;", *text);
        } else if (strncmp(text, "\xEF\xBF\xBE", 3) == 0 || strncmp(text, "\xEF\xBF\xBF", 3) == 0) {
            CW_WRITE_LITERAL(xml, "&#xFFFD;"); // XML has no way to write these two
            text += 2;
        } else {
            cw_write_bytes(xml, text, 1);
        }
    }
}

static void write_attribute(cw_writer *xml, const char *name, const char *value) {
    cw_writer printable = {0};
    cw_write_printable(&printable, value);
    cw_write_format(xml, " %s=\"", name);
    write_escaped(xml, cw_writer_text(&printable));
    CW_WRITE_LITERAL(xml, "\"");
    cw_writer_free(&printable);
}

static void write_totals(cw_writer *xml, const cw_test_result *results, size_t count) {
    size_t tests = 0;
    size_t failures = 0;
    size_t errors = 0;
    double seconds = 0;
    for (const cw_test_result *result = results; result < CW_END_OF(results, count); result++) {
        tests += result->cases.count;
        failures += cw_count_cases(result, CW_CASE_FAILED);
        errors += cw_count_cases(result, CW_CASE_BROKEN);
        seconds += result->real_seconds;
    }
    cw_write_format(xml, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\">\n", tests,
                    failures, errors, seconds);
}

static void write_case(cw_writer *xml, const char *path, const cw_test_case *test) {
    CW_WRITE_LITERAL(xml, "    <testcase");
    write_attribute(xml, "name", test->name);
    write_attribute(xml, "classname", path);
    write_attribute(xml, "file", path);
    if (test->line) {
        cw_write_format(xml, " line=\"%u\"", test->line);
    }
    if (test->outcome == CW_CASE_PASSED) {
        CW_WRITE_LITERAL(xml, "/>\n");
        return;
    }
    const char *tag = test->outcome == CW_CASE_FAILED ? "failure" : "error";
    cw_writer text = {0};
    write_failure(&text, path, test);
    cw_write_format(xml, ">\n      <%s", tag);
    write_attribute(xml, "message", test->summary);
    CW_WRITE_LITERAL(xml, ">");
    write_escaped(xml, cw_writer_text(&text));
    cw_write_format(xml, "</%s>\n    </testcase>\n", tag);
    cw_writer_free(&text);
}

void cw_write_junit(cw_writer *xml, const cw_test_result *results, size_t count) {
    CW_WRITE_LITERAL(xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites");
    write_totals(xml, results, count);
    for (const cw_test_result *result = results; result < CW_END_OF(results, count); result++) {
        CW_WRITE_LITERAL(xml, "  <testsuite");
        write_attribute(xml, "name", result->path);
        write_totals(xml, result, 1);
        for (size_t index = 0; index < result->cases.count; index++) {
            write_case(xml, result->path, &result->cases.items[index]);
        }
        CW_WRITE_LITERAL(xml, "  </testsuite>\n");
    }
    CW_WRITE_LITERAL(xml, "</testsuites>\n");
}
