#include "methods/common/page.h"

#include "methods/common/lookup.h"

enum { DEFAULT_ITEMS = 1000 };

bool cw_read_page(const cw_call *call, cw_page *page, cw_error *error) {
    const cw_limits *limits = &call->service->options.limits;
    int64_t limit = DEFAULT_ITEMS;
    if (!cw_json_get_integer(call->params, "limit", 1, CW_JSON_MAX_INTEGER, &limit, error)) {
        return false;
    }
    *page = (cw_page){
        .cursor = cw_text_param(call, "cursor"),
        .room = (uint64_t)limit < limits->page_items ? (uint64_t)limit : limits->page_items,
        .end = call->result->length + limits->reply_bytes,
    };
    return true;
}

bool cw_page_take(cw_page *page, const cw_writer *result) {
    if (page->room == 0 || result->length >= page->end) {
        return false;
    }
    page->room--;
    return true;
}

bool cw_page_skips(const cw_page *page, const char *name) {
    return page->cursor && strcmp(name, page->cursor) < 0;
}
