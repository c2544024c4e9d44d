#include "server/page/page.h"

#include "server/os/files.h"
#include "server/os/log.h"

#include <math.h>

// Classes s0 to s12 give a series its colour as --c.
static const char style[] =
    ":root{color-scheme:light dark;--page:#f5f6f8;--card:#fff;--ink:#1b2230;--soft:#5f6b7e;"
    "--rule:#e3e7ee;--good:#12805c;--bad:#c8372d;--cold:#f1f3f7}"
    "@media(prefers-color-scheme:dark){:root{--page:#0f131a;--card:#181e28;--ink:#e6eaf1;"
    "--soft:#94a0b3;--rule:#2a3342;--good:#4cd3a0;--bad:#ff8177;--cold:#11161e}}"
    ".s0{--c:#4c82e6}.s1{--c:#f0a03c}.s2{--c:#2fb594}.s3{--c:#e5646e}.s4{--c:#9a77db}"
    ".s5{--c:#56c0e4}.s6{--c:#a3bf48}.s7{--c:#e68cc4}.s8{--c:#b08058}.s9{--c:#e6cf55}"
    ".s10{--c:#2b7f8c}.s11{--c:#7d889b}.s12{--c:#98a2b355}"
    "*{box-sizing:border-box}"
    "body{margin:0;background:var(--page);color:var(--ink);"
    "font:15px/1.5 system-ui,-apple-system,'Segoe UI',Roboto,sans-serif}"
    "main{max-width:1040px;margin:auto;padding:36px 20px}"
    "h1{margin:0;font-size:30px;letter-spacing:-.02em}h2{margin:0;font-size:18px}"
    "h1,h2,p,li,td.text{overflow-wrap:anywhere}"
    "p{margin:2px 0 0;color:var(--soft)}header{margin-bottom:22px}"
    "footer{color:var(--soft);font-size:13px;text-align:center}"
    "section,.tile,.notice{background:var(--card);border:1px solid var(--rule);border-radius:12px}"
    "section{padding:20px 24px;margin-bottom:16px;break-inside:avoid}"
    ".tiles{display:grid;grid-template-columns:repeat(auto-fit,minmax(150px,1fr));gap:12px;"
    "margin-bottom:16px}"
    ".tile{padding:14px 16px}.tile p{margin:0;font-size:13px}"
    ".tile b{font-size:26px;font-weight:650;letter-spacing:-.02em;color:var(--tone,inherit)}"
    ".tile small{display:inline-block;margin-left:4px;color:var(--soft);font-size:14px}"
    ".good{--tone:var(--good)}.bad{--tone:var(--bad)}"
    ".notice{margin:0 0 16px;padding:12px 16px;color:var(--ink);"
    "border-left:4px solid var(--tone,var(--soft))}"
    ".wide{overflow-x:auto;margin-top:14px}"
    "table{width:100%;border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}"
    "th,td{padding:6px 10px;text-align:right}th{color:var(--soft);font-weight:500}"
    "td{border-top:1px solid var(--rule)}.text{text-align:left}"
    "figure{margin:16px 0 0}figcaption{font-size:14px;font-weight:600}"
    "svg{display:block;width:100%;min-width:640px}figure .wide{margin:0}"
    "svg text{fill:var(--soft);font-size:12px}"
    ".rule{stroke:var(--rule);fill:none}.cold{fill:var(--cold)}"
    ".area{fill:var(--c);fill-opacity:.88}"
    ".line{fill:none;stroke:var(--c);stroke-width:2;stroke-linejoin:round;stroke-linecap:round}"
    ".span{fill:var(--ink);opacity:.06}"
    ".limit{stroke:var(--bad);stroke-dasharray:6 4}"
    "svg text.bad{fill:var(--bad);stroke:var(--card);stroke-width:3;paint-order:stroke}"
    ".probe{fill:var(--ink);opacity:0}.probe:hover{opacity:.14}"
    "ul{display:flex;flex-wrap:wrap;gap:2px 18px;margin:4px 0 0;padding:0;list-style:none;"
    "font-size:13px}"
    "li i{color:var(--soft);font-style:normal}"
    "li:before{content:'';display:inline-block;width:10px;height:10px;margin-right:6px;"
    "border-radius:3px;background:var(--c)}";

static const char *const tone_classes[] = {"", " good", " bad"};

void cw_page_text(cw_writer *page, const char *text) {
    cw_writer printable = {0};
    cw_write_printable(&printable, text);
    for (size_t index = 0; index < printable.length; index++) {
        char next = printable.bytes[index];
        if (strchr("&<>\"'", next)) {
            cw_write_format(page, "&#%d;", next);
        } else {
            cw_write_bytes(page, &next, 1);
        }
    }
    cw_writer_free(&printable);
}

void cw_page_element(cw_writer *page, const char *tag, const char *text) {
    if (text) {
        cw_write_format(page, "<%s>", tag);
        cw_page_text(page, text);
        cw_write_format(page, "</%.*s>", (int)strcspn(tag, " "), tag);
    }
}

void cw_page_begin(cw_writer *page, const char *title, const char *subtitle) {
    CW_WRITE_LITERAL(page, "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
                           "<meta name=\"viewport\" content=\"width=device-width\">"
                           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
                           "'none'; style-src 'unsafe-inline'\">");
    cw_page_element(page, "title", title);
    cw_write_format(page, "\n<style>%s</style></head>\n<body><main><header>", style);
    cw_page_element(page, "h1", title);
    cw_page_element(page, "p", subtitle);
    CW_WRITE_LITERAL(page, "</header>\n");
}

void cw_page_end(cw_writer *page) {
    CW_WRITE_LITERAL(page,
                     "<footer>Clockwork " CLOCKWORK_VERSION "</footer></main></body></html>\n");
}

void cw_page_tiles(cw_writer *page, const cw_tile *tiles, size_t count) {
    CW_WRITE_LITERAL(page, "<div class=\"tiles\">");
    for (const cw_tile *tile = tiles; tile < CW_END_OF(tiles, count); tile++) {
        cw_write_format(page, "<div class=\"tile%s\">", tone_classes[tile->tone]);
        cw_page_element(page, "p", tile->label);
        cw_page_element(page, "b", tile->value);
        cw_page_element(page, "small", tile->unit);
        cw_page_element(page, "p", tile->note);
        CW_WRITE_LITERAL(page, "</div>");
    }
    CW_WRITE_LITERAL(page, "</div>\n");
}

void cw_page_notice(cw_writer *page, cw_tone tone, const char *text) {
    cw_write_format(page, "<p class=\"notice%s\">", tone_classes[tone]);
    cw_page_text(page, text);
    CW_WRITE_LITERAL(page, "</p>\n");
}

void cw_page_begin_section(cw_writer *page, const char *title, const char *note) {
    CW_WRITE_LITERAL(page, "<section>");
    cw_page_element(page, "h2", title);
    cw_page_element(page, "p", note);
}

void cw_page_end_section(cw_writer *page) {
    CW_WRITE_LITERAL(page, "</section>\n");
}

void cw_page_table(cw_writer *page, const char *const *cells, size_t rows, size_t columns,
                   size_t text_columns) {
    static const char *const tags[2][2] = {{"td", "td class=\"text\""},
                                           {"th", "th class=\"text\""}};
    CW_WRITE_LITERAL(page, "<div class=\"wide\"><table>");
    for (size_t row = 0; row < rows; row++) {
        CW_WRITE_LITERAL(page, "<tr>");
        for (size_t column = 0; column < columns; column++) {
            const char *cell = cells[row * columns + column];
            cw_page_element(page, tags[row == 0][column < text_columns], cell ? cell : "");
        }
        CW_WRITE_LITERAL(page, "</tr>\n");
    }
    CW_WRITE_LITERAL(page, "</table></div>");
}

const char *cw_figure(cw_arena *arena, double value) {
    double size = fabs(value);
    if (size < 999.5 || !(size < 1e15)) {
        return cw_arena_format(arena, "%.3g", value == 0 ? 0 : value);
    }
    const char *digits = cw_arena_format(arena, "%.0f", size);
    size_t count = strlen(digits);
    char *text = cw_arena_allocate(arena, 2 * count, 1);
    char *next = text;
    if (value < 0) {
        *next++ = '-';
    }
    for (size_t index = 0; index < count; index++) {
        if (index && (count - index) % 3 == 0) {
            *next++ = ',';
        }
        *next++ = digits[index];
    }
    *next = '\0';
    return text;
}
