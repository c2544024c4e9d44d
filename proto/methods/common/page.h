// Paging, for the methods that list things.
#pragma once

#include "service/method.h"

#define CW_PAGE_PARAMS                                                                             \
    {"limit", CW_IS_INTEGER, "The most items in the page, up to limits.page_items.",               \
     .fallback = "1000"},                                                                          \
    {                                                                                              \
        "cursor", CW_IS_TEXT, "Where the last page ended."                                         \
    }
#define CW_CURSOR_RESULT                                                                           \
    {                                                                                              \
        "cursor", CW_IS_TEXT | CW_IS_NULL, "For the next page; null after the last.",              \
            .required = true                                                                       \
    }

typedef struct {
    const char *cursor; // NULL for the first page
    uint64_t room;      // in items
    size_t end;         // the length of the result at which it is full
} cw_page;

bool cw_read_page(const cw_call *call, cw_page *page, cw_error *error);
// Counts one more item, unless the page is full.
bool cw_page_take(cw_page *page, const cw_writer *result);
// For a list in the order of its names, whose cursor is the first name of the next page.
bool cw_page_skips(const cw_page *page, const char *name);
