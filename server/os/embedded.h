// Files that are built into the program. cmake/embed.cmake writes the tables.
#pragma once

#include <stddef.h>
#include <string.h>

// A table of them ends with one that has no name.
typedef struct {
    const char *name;
    const char *bytes; // followed by a zero
    size_t size;
} cw_embedded_file;

static inline const cw_embedded_file *cw_embedded_find(const cw_embedded_file *table,
                                                       const char *name) {
    while (table->name && strcmp(table->name, name) != 0) {
        table++;
    }
    return table->name ? table : NULL;
}
