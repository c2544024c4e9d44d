#include "random_level.h"

#include "base/maths.h"
#include "base/random.h"
#include "json/writer.h"

enum { CELL = 4, RING = 12 };
enum { AS_GRID, AS_PIECES, AS_HOLES, AS_MESH, FORMS };

double draw(random_level *r) {
    return cw_random(r->seed, r->draws++);
}

static int draw_below(random_level *r, int limit) {
    return (int)(draw(r) * limit);
}

cw_nav_point to_level(const random_level *r, point p) {
    return AT(p.x + r->origin.x, p.z + r->origin.z);
}

point from_level(const random_level *r, cw_nav_point p) {
    return (point){p.x - r->origin.x, p.z - r->origin.z};
}

static double distance(point a, point b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.z - b.z) * (a.z - b.z));
}

static double orient(point a, point b, point c) {
    return (b.x - a.x) * (c.z - a.z) - (b.z - a.z) * (c.x - a.x);
}

static point corner_of(const random_level *r, int triangle, int corner) {
    static const int steps[2][3][2] = {{{0, 0}, {1, 0}, {1, 1}}, {{0, 0}, {1, 1}, {0, 1}}};
    const int *step = steps[triangle % 2][corner % 3];
    return r->corners[triangle / 2 % r->side + step[0]][triangle / 2 / r->side + step[1]];
}

static bool is_solid(const random_level *r, int triangle) {
    return r->solid[triangle / 2 % r->side][triangle / 2 / r->side][triangle % 2];
}

bool is_floor(const random_level *r, point p) {
    for (int t = 0; t < 2 * r->side * r->side; t++) {
        bool inside = !is_solid(r, t);
        for (int i = 0; i < 3 && inside; i++) {
            inside = orient(corner_of(r, t, i), corner_of(r, t, i + 1), p) >= -1e-7;
        }
        if (inside) {
            return true;
        }
    }
    return false;
}

static double distance_to(point p, point a, point b) {
    double whole = (b.x - a.x) * (b.x - a.x) + (b.z - a.z) * (b.z - a.z);
    double part = whole > 0 ? ((p.x - a.x) * (b.x - a.x) + (p.z - a.z) * (b.z - a.z)) / whole : 0;
    part = cw_max(cw_min(part, 1), 0);
    return distance(p, (point){a.x + (b.x - a.x) * part, a.z + (b.z - a.z) * part});
}

static bool crosses(point a, point b, segment s) {
    return orient(a, b, s.from) * orient(a, b, s.to) < 0 &&
           orient(s.from, s.to, a) * orient(s.from, s.to, b) < 0;
}

double clearance(const random_level *r, point from, point to) {
    for (size_t i = 0; i < r->walls.count; i++) {
        if (crosses(from, to, r->walls.items[i])) {
            return 0;
        }
    }
    double least = INFINITY;
    for (size_t i = 0; i < r->walls.count; i++) {
        segment s = r->walls.items[i];
        least = cw_min(least, cw_min(distance_to(s.from, from, to), distance_to(s.to, from, to)));
        least =
            cw_min(least, cw_min(distance_to(from, s.from, s.to), distance_to(to, s.from, s.to)));
    }
    return least;
}

bool draw_clear_point(random_level *r, double radius, point *p) {
    for (int tries = 0; tries < 100; tries++) {
        // Half are on a coarse lattice, in line with corners and on the triangles' edges.
        double steps = draw(r) < 0.5 ? 1 : 1000;
        p->x = floor(draw(r) * r->side * CELL * steps) / steps;
        p->z = floor(draw(r) * r->side * CELL * steps) / steps;
        if (is_floor(r, *p) && clearance(r, *p, *p) > radius) {
            return true;
        }
    }
    return false;
}

static void draw_lattice(random_level *r, int form) {
    double density = 0.1 + 0.3 * draw(r);
    int jitter = form == AS_GRID ? 0 : draw_below(r, 3);
    for (int x = 0; x <= r->side; x++) {
        for (int z = 0; z <= r->side; z++) {
            double step = jitter == 1 ? 0.5 : 0.001;
            double reach = jitter && x % r->side && z % r->side ? 1.8 / step : 0;
            r->corners[x][z].x = x * CELL + floor((draw(r) - 0.5) * reach + 0.5) * step / 2;
            r->corners[x][z].z = z * CELL + floor((draw(r) - 0.5) * reach + 0.5) * step / 2;
            if (x < r->side && z < r->side && x + z) {
                r->solid[x][z][0] = draw(r) < density;
                r->solid[x][z][1] = form == AS_GRID ? r->solid[x][z][0] : draw(r) < density;
            }
        }
    }
    for (int t = 0; t < 2 * r->side * r->side; t++) {
        for (int i = 0; i < 3 && !is_solid(r, t); i++) {
            point a = corner_of(r, t, i);
            point b = corner_of(r, t, i + 1);
            point beyond = {(a.x + b.x) / 2 + (b.z - a.z) / 100,
                            (a.z + b.z) / 2 - (b.x - a.x) / 100};
            if (!is_floor(r, beyond)) {
                CW_PUSH(r->walls, (segment){a, b});
            }
        }
    }
}

static void write_point(cw_writer *json, const random_level *r, const char *key, point p) {
    cw_write_format(json, "%s[%.4f,%.4f]", key, p.x + r->origin.x, p.z + r->origin.z);
}

static void write_ring(cw_writer *json, random_level *r, const point *corners, int count) {
    bool backwards = draw(r) < 0.5;
    for (int i = 0; i <= count; i++) {
        cw_nav_point p = to_level(r, corners[(backwards ? count - i : i) % count]);
        cw_write_format(json, "%s%.4f %.4f", i ? "," : "(", p.x, p.z);
    }
    CW_WRITE_LITERAL(json, ")");
}

static void write_wkt(cw_writer *json, random_level *r, bool holes) {
    double end = r->side * CELL;
    CW_WRITE_LITERAL(json, "'wkt':'MULTIPOLYGON((");
    if (holes) {
        write_ring(json, r, (point[]){{0, 0}, {end, 0}, {end, end}, {0, end}}, 4);
    }
    for (int t = 0; t < 2 * r->side * r->side; t++) {
        if (is_solid(r, t) == holes) {
            cw_write_format(json, "%s", holes ? "," : t ? "),(" : "");
            write_ring(json, r,
                       (point[]){corner_of(r, t, 0), corner_of(r, t, 1), corner_of(r, t, 2)}, 3);
        }
    }
    CW_WRITE_LITERAL(json, "))'");
}

// Each polygon has its own vertices. Some are cut in two, which leaves a T-junction.
static void write_mesh(cw_writer *json, random_level *r) {
    int count = 0;
    CW_WRITE_LITERAL(json, "'mesh':{'vertices':[");
    for (int t = 0; t < 2 * r->side * r->side; t++) {
        point a = corner_of(r, t, 0);
        point b = corner_of(r, t, 1);
        point c = corner_of(r, t, 2);
        point middle = {a.x + (b.x - a.x) / 5, a.z + (b.z - a.z) / 5};
        bool cut = draw(r) < 0.3;
        const point corners[] = {a, cut ? middle : b, c, middle, c, b};
        for (int i = 0; i < (cut ? 6 : 3) && !is_solid(r, t); i++) {
            write_point(json, r, count++ ? "," : "", corners[i]);
        }
    }
    CW_WRITE_LITERAL(json, "],'polygons':[");
    for (int i = 0; i < count; i += 3) {
        cw_write_format(json, "%s[%d,%d,%d]", i ? "," : "", i, i + 1, i + 2);
    }
    CW_WRITE_LITERAL(json, "]}");
}

static void write_grid(cw_writer *json, const random_level *r) {
    cw_write_format(json, "'grid':{'cell':%d,", CELL);
    write_point(json, r, "'origin':", (point){0, 0});
    for (int z = 0; z < r->side; z++) {
        cw_write_format(json, "%s", z ? "','" : ",'rows':['");
        for (int x = 0; x < r->side; x++) {
            cw_write_bytes(json, r->solid[x][z][0] ? "#" : ".", 1);
        }
    }
    CW_WRITE_LITERAL(json, "']}");
}

static void write_doors(cw_writer *json, random_level *r) {
    CW_WRITE_LITERAL(json, ",'doors':{");
    for (int tries = draw_below(r, 2) * MOST_DOORS; tries; tries--) {
        int t = draw_below(r, 2 * r->side * r->side);
        int corner = draw_below(r, 3);
        segment door = {corner_of(r, t, corner), corner_of(r, t, corner + 1)};
        if (is_solid(r, t) || (draw(r) < 0.3 && !draw_clear_point(r, 0.1, &door.to)) ||
            distance(door.from, door.to) < 0.1) {
            continue;
        }
        cw_write_format(json, "%s'd%d':{'open_when':'open'", r->door_count ? "," : "",
                        r->door_count);
        write_point(json, r, ",'from':", door.from);
        write_point(json, r, ",'to':", door.to);
        CW_WRITE_LITERAL(json, "}");
        if (draw(r) < 0.7) {
            cw_door_set_put(&r->closed, (uint32_t)r->door_count, true);
            CW_PUSH(r->walls, door);
        }
        r->doors[r->door_count++] = door;
    }
    CW_WRITE_LITERAL(json, "}");
}

static void write_links(cw_writer *json, random_level *r) {
    CW_WRITE_LITERAL(json, ",'links':[");
    for (int i = 0; i < MOST_LINKS && draw_clear_point(r, 1.2, &r->links[i].from) &&
                    draw_clear_point(r, 1.2, &r->links[i].to);
         i++, r->link_count++) {
        r->link_costs[i] = draw_below(r, 20);
        r->both_ways[i] = draw(r) < 0.5;
        cw_write_format(json, "%s{'cost':%g,'both_ways':%s", i ? "," : "", r->link_costs[i],
                        r->both_ways[i] ? "true" : "false");
        write_point(json, r, ",'from':", r->links[i].from);
        write_point(json, r, ",'to':", r->links[i].to);
        CW_WRITE_LITERAL(json, "}");
    }
    CW_WRITE_LITERAL(json, "]");
}

void make_level(random_level *r, uint64_t seed, bool with_links) {
    *r = (random_level){.seed = cw_mix(seed + 1)};
    r->side = 3 + draw_below(r, MOST_SIDE - 2);
    if (draw(r) < 0.3) {
        r->origin = (point){-4321098.7, 987654.321};
    }
    int form = draw_below(r, FORMS);
    draw_lattice(r, form);
    cw_writer json = {0};
    CW_WRITE_LITERAL(&json, "{'name':'random',");
    if (form == AS_GRID) {
        write_grid(&json, r);
    } else if (form == AS_MESH) {
        write_mesh(&json, r);
    } else {
        write_wkt(&json, r, form == AS_HOLES);
    }
    write_doors(&json, r);
    if (with_links) {
        write_links(&json, r);
    }
    CW_WRITE_LITERAL(&json, "}");
    r->level = level_of(cw_writer_text(&json));
    cw_writer_free(&json);
}

void free_level(random_level *r) {
    cw_level_release(r->level);
    CW_FREE_VECTOR(r->walls);
}

static double walk_cost(const oracle *o, point from, point to) {
    return clearance(o->level, from, to) >= o->radius ? distance(from, to) : INFINITY;
}

static void add_ring(oracle *o, point centre) {
    double out = o->radius / cos(M_PI / RING) * 1.001;
    for (int i = 0; i < RING; i++) {
        double angle = 2 * M_PI * (i + 0.5) / RING;
        point node = {centre.x + out * cos(angle), centre.z + out * sin(angle)};
        bool known = false;
        for (size_t k = 0; k < o->nodes.count; k++) {
            known |= distance(node, o->nodes.items[k]) == 0;
        }
        if (!known && is_floor(o->level, node) && walk_cost(o, node, node) == 0) {
            CW_PUSH(o->nodes, node);
        }
    }
}

oracle make_oracle(const random_level *r, double radius) {
    oracle o = {.level = r, .radius = radius};
    for (int i = 0; i < r->link_count; i++) {
        CW_PUSH(o.nodes, r->links[i].from);
        CW_PUSH(o.nodes, r->links[i].to);
    }
    for (size_t i = 0; i < r->walls.count; i++) {
        add_ring(&o, r->walls.items[i].from);
        add_ring(&o, r->walls.items[i].to);
    }
    size_t count = o.nodes.count;
    o.costs = cw_allocate(count * count, sizeof *o.costs);
    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b < a; b++) {
            o.costs[a * count + b] = o.costs[b * count + a] =
                walk_cost(&o, o.nodes.items[a], o.nodes.items[b]);
        }
    }
    for (size_t end = 0; end < 2 * (size_t)r->link_count; end++) {
        double *cost = &o.costs[end * count + (end ^ 1)];
        if (end % 2 == 0 || r->both_ways[end / 2]) {
            *cost = cw_min(*cost, r->link_costs[end / 2]);
        }
    }
    return o;
}

double oracle_cost(const oracle *o, point from, point to) {
    size_t count = o->nodes.count;
    double *costs = cw_allocate(count, sizeof *costs);
    bool *done = cw_allocate(count, sizeof *done);
    for (size_t i = 0; i < count; i++) {
        costs[i] = walk_cost(o, from, o->nodes.items[i]);
    }
    double best = walk_cost(o, from, to);
    for (;;) {
        size_t next = count;
        for (size_t i = 0; i < count; i++) {
            next = !done[i] && costs[i] < (next < count ? costs[next] : best) ? i : next;
        }
        if (next == count) {
            break;
        }
        done[next] = true;
        best = cw_min(best, costs[next] + walk_cost(o, o->nodes.items[next], to));
        for (size_t i = 0; i < count; i++) {
            costs[i] = cw_min(costs[i], costs[next] + o->costs[next * count + i]);
        }
    }
    free(costs);
    free(done);
    return best;
}

void free_oracle(oracle *o) {
    CW_FREE_VECTOR(o->nodes);
    free(o->costs);
}
