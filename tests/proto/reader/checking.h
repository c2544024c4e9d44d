// Checks brains, with includes, and asserts on what is found.
#pragma once

#include "reader/brain.h"
#include "support/brains.h"
#include "json/read.h"

#include <criterion/criterion.h>

// A brain called "test" with the given members.
#define BRAIN(...) "{\"name\": \"test\", " #__VA_ARGS__ "}"

typedef struct {
    const cw_brain *brain;
    cw_brain_report report;
} checked;

// `library` ends with NULL, and may be NULL.
checked check_with(const char *text, const char *const *library, const cw_brain_limits *limits);
checked check(const char *text);
void forget(checked *result);
// The findings, each as "[INCLUDED:]PATH: MESSAGE" on a line. Valid until the next call.
const char *listing(const cw_findings *findings);
// There is one finding, at `path`, and its message holds `words`.
void expect_one(const cw_findings *findings, const char *path, const char *words);
void expect_refused(const char *text, const char *path, const char *words);
// The file's text, which the caller frees.
char *read_file(const char *path);
