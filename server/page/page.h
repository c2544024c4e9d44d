// One self-contained HTML page, written from top to bottom: no script, no outside request, and
// colours for light and dark. Every text is escaped. Charts are in chart.h and heat_map.h.
#pragma once

#include "base/arena.h"
#include "json/writer.h"

typedef enum { CW_TONE_PLAIN, CW_TONE_GOOD, CW_TONE_BAD } cw_tone;

typedef struct {
    const char *label, *value;
    const char *unit, *note; // may be NULL
    cw_tone tone;
} cw_tile;

// The subtitle may be NULL.
void cw_page_begin(cw_writer *page, const char *title, const char *subtitle);
void cw_page_end(cw_writer *page);

// A row of headline figures.
void cw_page_tiles(cw_writer *page, const cw_tile *tiles, size_t count);
// A sentence that stands out, such as a verdict.
void cw_page_notice(cw_writer *page, cw_tone tone, const char *text);

// A card that holds charts and tables. The note, which says how to read them, may be NULL.
void cw_page_begin_section(cw_writer *page, const char *title, const char *note);
void cw_page_end_section(cw_writer *page);

// `cells` go row by row, the headings first, which count as a row. The first `text_columns` are
// aligned as text and the rest as figures.
void cw_page_table(cw_writer *page, const char *const *cells, size_t rows, size_t columns,
                   size_t text_columns);

// For people: three significant digits, or a whole number with commas, as in 0.0123 or 12,345.
const char *cw_figure(cw_arena *arena, double value);

// Text that is safe in an element and in a quoted attribute.
void cw_page_text(cw_writer *page, const char *text);
// <TAG>text</TAG>, or nothing for NULL. The tag is markup, and may go on with attributes.
void cw_page_element(cw_writer *page, const char *tag, const char *text);
