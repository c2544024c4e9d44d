// A brain's JSON as the reader works on it: a private copy, merged with its includes, in which
// every value remembers where it was written. It owns the copy; findings go to the caller's report.
#pragma once

#include "reader/brain.h"
#include "json/read.h"

typedef struct {
    cw_arena arena; // also for whatever lives only as long as the compilation
    cJSON *root;
    const cw_brain_limits *limits;
    cw_brain_report *report;
    size_t most_errors;
    size_t compared; // names, in searches for the nearest
    uint32_t values;
} cw_document;

typedef struct {
    cJSON json;
    const cJSON *parent; // in the brain that it was written in
    uint32_t index;      // among that parent's items
    uint32_t origin;     // that brain's number, in the order met
    uint64_t rivals;     // the brains, by number, whose definition it replaced without the right to
    const char *included; // that brain's name; NULL for the one being compiled
    bool pruned;          // a member was refused and removed, so the lack of one is no news
} cw_node;

// Every value of a document is the start of a node.
static inline const cw_node *cw_node_of(const cJSON *value) {
    return (const cw_node *)value;
}

// A copy made of nodes, or NULL when the document would be over its limit.
cJSON *cw_document_adopt(cw_document *document, const cJSON *json, const char *included);
// Sets `root` to the brain merged with all that it includes.
bool cw_document_merge(cw_document *document, const cJSON *json, const cw_brain_options *options);
// Checks `root` against the brain's shape, and removes descriptions and whatever it refuses. False
// when too little is left to look for further errors; otherwise every value has its shape.
bool cw_document_validate(cw_document *document);

// Each records an error at a value, which is NULL for the whole brain, and returns false. The path
// of `error` goes on from that value.
bool cw_refuse_with(cw_document *document, const cJSON *at, const cw_error *error);
__attribute__((format(printf, 3, 4))) bool cw_refuse(cw_document *document, const cJSON *at,
                                                     const char *format, ...);
bool cw_refuse_unknown(cw_document *document, const cJSON *at, const char *what, const char *name,
                       const cw_names *known);
bool cw_refuse_over(cw_document *document, const cJSON *at, const char *what, uint32_t limit);
// Whether the name is of a sensible length and free of control characters.
bool cw_check_name(cw_document *document, const cJSON *at, const char *name);
__attribute__((format(printf, 3, 4))) void cw_warn(cw_document *document, const cJSON *at,
                                                   const char *format, ...);

// Counts names that are about to be compared. Past a budget, the error at hand is the last.
void cw_document_compare(cw_document *document, size_t names);

// Whether any further error would be dropped.
static inline bool cw_document_full(const cw_document *document) {
    return document->report->errors.count >= document->most_errors;
}

// These read a validated document. `object` may be NULL.
double cw_member_number(const cJSON *object, const char *key, double absent);
bool cw_member_bool(const cJSON *object, const char *key, bool absent);
// NULL when it is absent or no string.
const char *cw_member_text(const cJSON *object, const char *key);
// The index of the member's string in `choices`; 0 when it is absent.
uint32_t cw_member_choice(const cJSON *object, const char *key, const char *const *choices);
