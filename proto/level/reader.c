// From a document that matches the key table to a level's spec.
#include "level/reader.h"

#include "base/maths.h"
#include "level/canonical.h"
#include "level/foreign.h"
#include "reader/document/document.h"
#include "json/read.h"

#define DEFAULT_WALL_HEIGHT 3.0

enum { MOST_CORNERS = 6 * CW_LEVEL_MAX_VERTICES };

typedef struct {
    cw_level_spec spec;
    cw_arena arena;
    cw_wkt wkt;
    CW_VECTOR(uint32_t) indices;
    CW_VECTOR(cw_level_wall) walls;
    cw_error *error;
} reader;

static bool is_within(reader *r, size_t count, size_t limit, const char *what) {
    return count <= limit || cw_fail(r->error, CW_OVER_LIMIT, "there are %zu %s; the limit is %zu",
                                     count, what, limit);
}

// [x, z] gets the height `absent`.
static bool read_point(reader *r, const cJSON *list, double absent, cw_nav_point *point) {
    size_t count = cw_json_count(list);
    if (count != 2 && count != 3) {
        return cw_fail(r->error, CW_INVALID, "expected [x, z] or [x, y, z], found %zu number%s",
                       count, count == 1 ? "" : "s");
    }
    const cJSON *second = list->child->next;
    *point = count == 2 ? (cw_nav_point){list->child->valuedouble, absent, second->valuedouble}
                        : (cw_nav_point){list->child->valuedouble, second->valuedouble,
                                         second->next->valuedouble};
    return true;
}

// If one of them has no height, none has.
static void share_no_height(cw_nav_point *points, size_t count) {
    bool none = false;
    for (size_t i = 0; i < count; i++) {
        none |= isnan(points[i].y);
    }
    for (size_t i = 0; none && i < count; i++) {
        points[i].y = NAN;
    }
}

static bool read_ends(reader *r, const cJSON *record, double absent, cw_nav_point ends[2]) {
    for (int i = 0; i < 2; i++) {
        const char *key = i ? "to" : "from";
        if (!read_point(r, cw_json_member(record, key), absent, &ends[i])) {
            return cw_fail_within(r->error, "%s", key);
        }
    }
    share_no_height(ends, 2);
    return true;
}

static bool read_vertex(reader *r, const cJSON *number, uint32_t *index) {
    *index = (uint32_t)number->valuedouble;
    return *index < r->spec.point_count ||
           cw_fail(r->error, CW_INVALID, "the index is past the last of the %u vertices",
                   r->spec.point_count);
}

// In a mesh's walls, an item may be a vertex's index.
static cw_nav_point *read_points(reader *r, const cJSON *list, double absent, uint32_t *count) {
    if (!is_within(r, cw_json_count(list), CW_LEVEL_MAX_VERTICES, "points")) {
        return NULL;
    }
    cw_nav_point *points = CW_NEW(&r->arena, cw_nav_point, cw_json_count(list) + 1);
    uint32_t read = 0;
    for (const cJSON *item = list->child; item; item = item->next, read++) {
        uint32_t index = 0;
        if (cJSON_IsNumber(item) ? !read_vertex(r, item, &index)
                                 : !read_point(r, item, absent, &points[read])) {
            cw_fail_within(r->error, "[%u]", read);
            return NULL;
        }
        points[read] = cJSON_IsNumber(item) ? r->spec.points[index] : points[read];
    }
    share_no_height(points, read);
    *count = read;
    return points;
}

// A cell is a character, however many bytes it takes. `cells` may be NULL.
static size_t copy_cells(const char *row, char *cells) {
    size_t count = 0;
    for (; *row; row++) {
        if ((*row & 0xC0) != 0x80 && cells) {
            cells[count] = *row;
        }
        count += (*row & 0xC0) != 0x80;
    }
    return count;
}

static bool read_rows(reader *r, const cJSON *rows) {
    size_t count = cw_json_count(rows);
    size_t columns = count ? copy_cells(rows->child->valuestring, NULL) : 0;
    if (!is_within(r, count * (columns ? columns : 1), CW_LEVEL_MAX_CELLS, "cells")) {
        return false;
    }
    char *cells = cw_arena_take(&r->arena, count * columns + 1);
    r->spec.cells = cells;
    r->spec.columns = (uint32_t)columns;
    for (const cJSON *row = rows->child; row; row = row->next, r->spec.rows++) {
        size_t length = copy_cells(row->valuestring, NULL);
        if (length != columns) {
            cw_fail(r->error, CW_INVALID, "the row has %zu cells, but the first has %zu", length,
                    columns);
            return cw_fail_within(r->error, "[%u]", r->spec.rows);
        }
        cells += copy_cells(row->valuestring, cells);
    }
    return true;
}

static bool read_grid(reader *r, const cJSON *grid) {
    const cJSON *origin = cw_json_member(grid, "origin");
    r->spec.kind = CW_LEVEL_GRID;
    r->spec.cell = cw_member_number(grid, "cell", 1);
    if (origin && !read_point(r, origin, 0, &r->spec.origin)) {
        return cw_fail_within(r->error, "origin");
    }
    return read_rows(r, cw_json_member(grid, "rows")) || cw_fail_within(r->error, "rows");
}

static bool read_wkt(reader *r, const cJSON *text) {
    cw_text_cursor cursor = {{text->valuestring, strlen(text->valuestring)}, 0, r->error};
    if (!cw_read_wkt(&cursor, &r->wkt)) {
        return cw_fail(r->error, r->error->code, "%s (line %u, column %u of the text)",
                       r->error->message, r->error->line, r->error->column);
    }
    r->spec.kind = CW_LEVEL_RINGS;
    r->spec.origin.y = r->wkt.height + 0.0;
    r->spec.points = r->wkt.points.items;
    r->spec.point_count = (uint32_t)r->wkt.points.count;
    r->spec.polygons = r->wkt.rings.items;
    r->spec.polygon_count = (uint32_t)r->wkt.rings.count;
    return true;
}

static bool read_polygon(reader *r, const cJSON *list, cw_level_polygon *polygon) {
    polygon->first = (uint32_t)r->indices.count;
    for (const cJSON *item = list->child; item; item = item->next, polygon->count++) {
        uint32_t index = 0;
        if (!read_vertex(r, item, &index)) {
            return cw_fail_within(r->error, "[%u]", polygon->count);
        }
        CW_PUSH(r->indices, index);
    }
    if (polygon->count < 3) {
        return cw_fail(r->error, CW_INVALID, "a polygon needs at least 3 vertices, not %u",
                       polygon->count);
    }
    return is_within(r, r->indices.count, MOST_CORNERS, "corners of polygons");
}

static void add_wall(reader *r, const cw_nav_point *points, uint32_t count, double rise) {
    cw_level_wall wall = {.bottom = INFINITY, .top = -INFINITY};
    for (uint32_t i = 0; i < count; i++) {
        bool everywhere = isnan(points[i].y);
        wall.bottom = everywhere ? -INFINITY : cw_min(wall.bottom, points[i].y);
        wall.top = everywhere ? INFINITY : cw_max(wall.top, points[i].y + rise);
    }
    for (uint32_t i = 1; i < count; i++) {
        wall.from = points[i - 1];
        wall.to = points[i];
        CW_PUSH(r->walls, wall);
    }
}

// A list of points is the foot of a wall, unless it has an upright edge: then it is the whole face.
static bool read_wall(reader *r, const cJSON *wall) {
    if (cJSON_IsObject(wall)) {
        cw_nav_point ends[2] = {{0}};
        bool sound = read_ends(r, wall, cw_json_member(wall, "height") ? 0 : NAN, ends);
        if (sound) {
            add_wall(r, ends, 2, cw_member_number(wall, "height", DEFAULT_WALL_HEIGHT));
        }
        return sound;
    }
    uint32_t count = 0;
    const cw_nav_point *points = read_points(r, wall, NAN, &count);
    if (!points || count < 2) {
        return points && cw_fail(r->error, CW_INVALID, "a wall needs at least 2 points");
    }
    bool face = false;
    for (uint32_t i = 0; i < count; i++) {
        cw_nav_point next = points[(i + 1) % count];
        face |= next.x == points[i].x && next.z == points[i].z && next.y != points[i].y;
    }
    add_wall(r, points, count, face ? 0 : DEFAULT_WALL_HEIGHT);
    return true;
}

static bool read_mesh(reader *r, const cJSON *mesh) {
    cw_level_spec *spec = &r->spec;
    const cJSON *polygons = cw_json_member(mesh, "polygons");
    const cJSON *walls = cw_json_member(mesh, "walls");
    spec->kind = CW_LEVEL_MESH;
    spec->inset = cw_member_number(mesh, "inset", 0) + 0.0;
    spec->points = read_points(r, cw_json_member(mesh, "vertices"), 0, &spec->point_count);
    if (!spec->points) {
        return cw_fail_within(r->error, "vertices");
    }
    cw_level_polygon *read = CW_NEW(&r->arena, cw_level_polygon, cw_json_count(polygons));
    for (const cJSON *item = polygons->child; item; item = item->next, spec->polygon_count++) {
        if (!read_polygon(r, item, &read[spec->polygon_count])) {
            return cw_fail_within(r->error, "polygons[%u]", spec->polygon_count);
        }
    }
    size_t number = 0;
    for (const cJSON *item = walls ? walls->child : NULL; item; item = item->next, number++) {
        if (!read_wall(r, item) || !is_within(r, r->walls.count, CW_LEVEL_MAX_VERTICES, "walls")) {
            return cw_fail_within(r->error, "walls[%zu]", number);
        }
    }
    spec->polygons = read;
    spec->indices = r->indices.items;
    spec->has_walls = walls;
    spec->walls = r->walls.items;
    spec->wall_count = (uint32_t)r->walls.count;
    return true;
}

static bool read_floor(reader *r, const cJSON *document) {
    static const struct {
        const char *key;
        bool (*read)(reader *r, const cJSON *value);
    } kinds[] = {{"grid", read_grid}, {"wkt", read_wkt}, {"mesh", read_mesh}};
    size_t given = 0;
    size_t last = 0;
    for (size_t i = 0; i < CW_COUNT_OF(kinds); i++) {
        if (cw_json_member(document, kinds[i].key)) {
            given++;
            last = i;
        }
    }
    if (given != 1) {
        return cw_fail(r->error, CW_INVALID,
                       "a level needs exactly one of 'grid', 'wkt' and 'mesh', and this has %zu",
                       given);
    }
    return kinds[last].read(r, cw_json_member(document, kinds[last].key)) ||
           cw_fail_within(r->error, "%s", kinds[last].key);
}

static bool read_door(reader *r, const cJSON *entry, void *result) {
    cw_nav_point ends[2] = {{0}};
    const char *fact = cw_member_text(entry, "open_when");
    if (!cw_check_level_name(fact, r->error)) {
        return cw_fail_within(r->error, "open_when");
    }
    if (!read_ends(r, entry, NAN, ends)) {
        return false;
    }
    *(cw_level_door *)result = (cw_level_door){entry->string, fact, ends[0], ends[1]};
    return true;
}

static bool read_link(reader *r, const cJSON *entry, void *result) {
    cw_nav_point ends[2] = {{0}};
    if (!read_ends(r, entry, r->spec.origin.y, ends)) {
        return false;
    }
    cw_nav_point gap = {ends[1].x - ends[0].x, ends[1].y - ends[0].y, ends[1].z - ends[0].z};
    double distance = sqrt(gap.x * gap.x + gap.y * gap.y + gap.z * gap.z);
    *(cw_level_link *)result = (cw_level_link){entry->string,
                                               ends[0],
                                               ends[1],
                                               cw_member_bool(entry, "both_ways", false),
                                               cw_member_number(entry, "cost", distance) + 0.0,
                                               cw_member_number(entry, "duration", -1) + 0.0};
    return true;
}

static bool read_zone(reader *r, const cJSON *entry, void *result) {
    uint32_t count = 0;
    const cw_nav_point *points = read_points(r, entry, NAN, &count);
    if (!points) {
        return false;
    }
    count -= count && points[0].x == points[count - 1].x && points[0].z == points[count - 1].z;
    *(cw_level_zone *)result = (cw_level_zone){entry->string, points, count};
    return count >= 3 || cw_fail(r->error, CW_INVALID, "a zone needs at least 3 different points");
}

static bool read_line(reader *r, const cJSON *entry, void *result) {
    cw_nav_point given[2] = {{0}};
    const cw_nav_point *ends = given;
    uint32_t count = 2;
    if (cJSON_IsArray(entry)) {
        ends = read_points(r, entry, NAN, &count);
    } else if (!read_ends(r, entry, NAN, given)) {
        return false;
    }
    if (!ends || count != 2) {
        return ends && cw_fail(r->error, CW_INVALID, "a line has 2 points, not %u", count);
    }
    *(cw_level_line *)result = (cw_level_line){entry->string, ends[0], ends[1]};
    return true;
}

typedef struct {
    const char *key;
    size_t limit, size;
    bool (*read)(reader *r, const cJSON *entry, void *result);
} section;

static void *read_section(reader *r, const cJSON *document, section kind, uint32_t *count) {
    const cJSON *entries = cw_json_member(document, kind.key);
    if (!is_within(r, cw_json_count(entries), kind.limit, kind.key)) {
        cw_fail_within(r->error, "%s", kind.key);
        return NULL;
    }
    char *items = cw_arena_allocate(&r->arena, cw_json_count(entries) + 1, kind.size);
    for (const cJSON *entry = entries ? entries->child : NULL; entry; entry = entry->next) {
        if (cw_is_level_note(entry)) {
            continue;
        }
        if (!kind.read(r, entry, items + *count * kind.size)) {
            if (entry->string) {
                cw_fail_within(r->error, "%s.%s", kind.key, entry->string);
            } else {
                cw_fail_within(r->error, "%s[%u]", kind.key, *count);
            }
            return NULL;
        }
        ++*count;
    }
    return items;
}

static bool read_spec(reader *r, const cJSON *document) {
    static const section doors = {"doors", CW_LEVEL_MAX_DOORS, sizeof(cw_level_door), read_door};
    static const section links = {"links", CW_LEVEL_MAX_LINKS, sizeof(cw_level_link), read_link};
    static const section zones = {"zones", CW_LEVEL_MAX_AREAS, sizeof(cw_level_zone), read_zone};
    static const section lines = {"lines", CW_LEVEL_MAX_AREAS, sizeof(cw_level_line), read_line};
    cw_level_spec *spec = &r->spec;
    spec->name = cw_member_text(document, "name");
    if (!cw_check_level_name(spec->name, r->error)) {
        return cw_fail_within(r->error, "name");
    }
    return read_floor(r, document) &&
           (spec->doors = read_section(r, document, doors, &spec->door_count)) &&
           (spec->links = read_section(r, document, links, &spec->link_count)) &&
           (spec->zones = read_section(r, document, zones, &spec->zone_count)) &&
           (spec->lines = read_section(r, document, lines, &spec->line_count));
}

const cw_level *cw_level_compile(const cJSON *document, cw_error *error) {
    reader r = {.error = error};
    cw_writer source = {0};
    const cw_level *level = NULL;
    if (cw_write_canonical_level(&source, document, error) && read_spec(&r, document)) {
        r.spec.source = cw_writer_text(&source);
        level = cw_level_build(&r.spec, error);
    }
    cw_writer_free(&source);
    cw_arena_free(&r.arena);
    CW_FREE_VECTOR(r.wkt.points);
    CW_FREE_VECTOR(r.wkt.rings);
    CW_FREE_VECTOR(r.indices);
    CW_FREE_VECTOR(r.walls);
    return level;
}

const cw_level *cw_level_compile_text(const char *source, cw_error *error) {
    cw_arena arena = {0};
    const cJSON *document =
        cw_json_parse(&arena, source, strlen(source), (cw_json_options){0}, error);
    const cw_level *level = document ? cw_level_compile(document, error) : NULL;
    cw_arena_free(&arena);
    return level;
}

bool cw_is_level(const cJSON *document) {
    return cw_json_member(document, "grid") || cw_json_member(document, "wkt") ||
           cw_json_member(document, "mesh");
}
