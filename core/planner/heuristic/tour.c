#include "planner/heuristic/tour.h"

enum { ENTRIES_PER_LIMIT = 40, SUMS_PER_LIMIT = 640, SUMS_PER_WORK = 24, DISTANCES_PER_WORK = 6 };

// Keeps the sum of any number of legs finite, since infinity means a dead end.
static const double longest_leg = 1e200;

typedef struct {
    cw_tour *tour;
    const cw_levels *levels;
    cw_arena *arena;
    uint32_t limit;
    uint32_t listed; // places, over all the visits chosen
    cw_visit options[CW_MOST_LANDMARKS];
    double remoteness[CW_MOST_LANDMARKS]; // of each option, from the nearest visit chosen
    uint32_t option_count;
} chooser;

static void find_places(cw_tour *tour, const cw_problem *problem, cw_arena *arena) {
    const cw_domain *domain = problem->domain;
    tour->place_of = CW_NEW(arena, uint32_t, domain->stop_count + 1);
    tour->stops = CW_NEW(arena, uint32_t, domain->stop_count + 1);
    tour->place_count = 1;
    for (uint32_t i = 0; i < domain->operator_count; i++) {
        uint32_t stop = domain->operators[i].stop;
        if (!stop || !cw_problem_enables(problem, i)) {
            continue;
        }
        uint32_t first = cw_stop_at(problem, stop).first;
        if (first && !tour->place_of[first]) {
            tour->stops[tour->place_count] = first;
            tour->place_of[first] = tour->place_count++;
        }
        tour->place_of[stop] = tour->place_of[first];
    }
    tour->distances = CW_NEW(arena, double *, tour->place_count);
}

// False when the landmark has no supplier, or one that needs no travel.
static bool describe_visit(const chooser *state, uint32_t index, cw_visit *visit) {
    const cw_tour *tour = state->tour;
    const cw_landmark *landmark = &tour->landmarks.items[index];
    cw_uses uses = state->levels->items[landmark->level].uses;
    uint32_t *places = cw_arena_take(state->arena, uses.count * sizeof *places);
    bool *listed = CW_NEW(state->arena, bool, tour->place_count);
    *visit = (cw_visit){.landmark = index, .places = places, .quota = CW_NONE};
    for (const cw_use *use = uses.items; use < CW_END_OF(uses.items, uses.count); use++) {
        uint32_t stop = state->levels->problem->domain->operators[use->operator_index].stop;
        if (!cw_supplies_landmark(state->levels, use, landmark)) {
            continue;
        }
        if (!stop) {
            return false;
        }
        if (!listed[tour->place_of[stop]]) {
            listed[tour->place_of[stop]] = true;
            places[visit->place_count++] = tour->place_of[stop];
        }
    }
    return visit->place_count > 0;
}

static bool has_room(chooser *state, uint32_t visits, uint32_t places) {
    const cw_tour *tour = state->tour;
    visits += tour->visit_count;
    if (visits > CW_MOST_VISITS) {
        return false;
    }
    uint64_t entries = (uint64_t)tour->place_count << visits;
    uint64_t listed = state->listed + places;
    bool fits = entries <= (uint64_t)ENTRIES_PER_LIMIT * state->limit &&
                listed * tour->place_count <= (uint64_t)ENTRIES_PER_LIMIT * state->limit &&
                entries * listed / 2 <= (uint64_t)SUMS_PER_LIMIT * state->limit;
    state->tour->cut_short |= !fits;
    return fits;
}

// The least that the operator takes from a level that limits it.
static double taken_from(const cw_levels *levels, uint32_t index, uint32_t level) {
    const cw_use *use = levels->by_operator[index].items;
    while (use->level != level) {
        use++;
    }
    return -use->gain;
}

// Lists a visit for each stock that supplies the landmark. 0 unless each of them is limited.
static uint32_t list_stocks(const chooser *state, uint32_t index, cw_visit *stocks) {
    const cw_levels *levels = state->levels;
    const cw_landmark *landmark = &state->tour->landmarks.items[index];
    cw_uses uses = levels->items[landmark->level].uses;
    uint32_t count = 0;
    for (const cw_use *use = uses.items; use < CW_END_OF(uses.items, uses.count); use++) {
        cw_capacity capacity = levels->capacities[use->operator_index];
        uint32_t stop = levels->problem->domain->operators[use->operator_index].stop;
        if (!cw_supplies_landmark(levels, use, landmark)) {
            continue;
        }
        const uint32_t *place = &state->tour->place_of[stop];
        uint32_t at = 0;
        while (at < count && (stocks[at].stock != capacity.level || *stocks[at].places != *place)) {
            at++;
        }
        if (capacity.times == INFINITY || at == CW_MOST_VISITS) {
            return 0;
        }
        if (at == count) {
            stocks[count++] = (cw_visit){.landmark = index,
                                         .places = place,
                                         .place_count = 1,
                                         .quota = state->tour->quota_count,
                                         .stock = capacity.level};
        }
        stocks[at].supply += capacity.times * use->gain;
        stocks[at].yield = fmax(
            stocks[at].yield, use->gain / taken_from(levels, use->operator_index, capacity.level));
    }
    return count;
}

static bool add_quota(chooser *state, uint32_t index) {
    cw_tour *tour = state->tour;
    const cw_landmark *landmark = &tour->landmarks.items[index];
    double amount = landmark->amount - state->levels->items[landmark->level].initial;
    cw_visit stocks[CW_MOST_VISITS];
    uint32_t count = tour->quota_count < CW_MOST_QUOTAS ? list_stocks(state, index, stocks) : 0;
    bool one_will_do = true;
    double spare = -amount;
    for (uint32_t i = 0; i < count; i++) {
        one_will_do &= stocks[i].supply >= amount;
        spare += stocks[i].supply;
    }
    for (uint32_t i = 0; spare != INFINITY && i < count; i++) {
        stocks[i].due = stocks[i].supply - spare - (amount + spare) * 1e-9;
    }
    if (one_will_do || !has_room(state, count, count)) {
        return false;
    }
    memcpy(tour->visits + tour->visit_count, stocks, count * sizeof *stocks);
    tour->visit_count += count;
    state->listed += count;
    tour->quotas[tour->quota_count++] = (cw_quota){index, amount * (1 - 1e-9)};
    return true;
}

static double leg(const cw_tour *tour, uint32_t from, uint32_t to) {
    const cw_problem *problem = tour->landmarks.levels->problem;
    double cost = cw_least_travel_cost(problem, tour->stops[from], tour->stops[to]);
    return cost < longest_leg ? cost : longest_leg;
}

// Visits that lie far from the others say most about a route, so they are taken first.
static void choose_remote_visits(chooser *state) {
    cw_tour *tour = state->tour;
    for (uint32_t i = 0; i < state->option_count; i++) {
        state->remoteness[i] = leg(tour, 0, *state->options[i].places);
    }
    for (uint32_t round = 0, taken = 0; round < state->option_count; round++) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < state->option_count; i++) {
            best = state->remoteness[i] > state->remoteness[best] ? i : best;
        }
        const cw_visit *visit = &state->options[best];
        state->remoteness[best] = -1;
        if (!has_room(state, 1, visit->place_count)) {
            continue;
        }
        tour->visits[tour->visit_count++] = *visit;
        state->listed += visit->place_count;
        for (uint32_t i = 0; i < state->option_count; i++) {
            double apart = leg(tour, *visit->places, *state->options[i].places);
            if (state->remoteness[i] >= 0 && (!taken || apart < state->remoteness[i])) {
                state->remoteness[i] = apart;
            }
        }
        taken++;
    }
}

static void order_visits(cw_tour *tour) {
    for (cw_visit *visit = tour->visits; visit < tour->visits + tour->visit_count; visit++) {
        const cw_landmark *landmark = &tour->landmarks.items[visit->landmark];
        for (uint32_t i = 0; i < tour->visit_count; i++) {
            bool before = (landmark->before >> tour->visits[i].landmark) & 1;
            visit->before |= (uint32_t)(before && tour->visits[i].quota == CW_NONE) << i;
        }
        for (uint32_t i = 0; i < tour->quota_count; i++) {
            bool earlier = (landmark->earlier >> tour->quotas[i].landmark) & 1;
            visit->quotas |= (uint32_t)(earlier && i != visit->quota) << i;
        }
    }
}

static void measure_distances(cw_tour *tour, cw_arena *arena, uint64_t *work) {
    for (const cw_visit *visit = tour->visits; visit < tour->visits + tour->visit_count; visit++) {
        for (uint32_t i = 0; i < visit->place_count; i++) {
            double **row = &tour->distances[visit->places[i]];
            if (*row) {
                continue;
            }
            *row = cw_arena_take(arena, tour->place_count * sizeof **row);
            uint32_t to = visit->places[i];
            for (uint32_t from = 0; from < tour->place_count; from++) {
                const double *back = from == to ? NULL : tour->distances[from];
                (*row)[from] = back ? back[to] : leg(tour, from, to);
            }
            *work += 1 + tour->place_count / DISTANCES_PER_WORK;
        }
    }
}

void cw_tour_begin(cw_tour *tour, const cw_levels *levels, uint32_t limit, cw_arena *arena,
                   uint64_t *work) {
    chooser state;
    state.tour = tour;
    state.levels = levels;
    state.arena = arena;
    state.limit = limit;
    state.listed = state.option_count = 0;
    tour->visit_count = tour->quota_count = tour->next_set = 0;
    tour->cut_short = false;
    cw_landmarks_find(&tour->landmarks, levels, work);
    find_places(tour, levels->problem, arena);
    for (uint32_t i = 0; i < tour->landmarks.count; i++) {
        if (describe_visit(&state, i, &state.options[state.option_count]) &&
            !add_quota(&state, i)) {
            state.option_count++;
        }
    }
    choose_remote_visits(&state);
    order_visits(tour);
    measure_distances(tour, arena, work);
    CW_RESERVE(tour->costs, (size_t)tour->place_count << tour->visit_count);
    tour->work = (tour->landmarks.count + tour->visit_count) / 6;
    *work += 4 + (uint64_t)state.option_count * state.option_count / DISTANCES_PER_WORK;
}

static uint32_t unmet_quotas(const cw_tour *tour, uint32_t left) {
    double supplied[CW_MOST_QUOTAS] = {0};
    for (uint32_t i = 0; tour->quota_count && i < tour->visit_count; i++) {
        if (tour->visits[i].quota != CW_NONE && !((left >> i) & 1)) {
            supplied[tour->visits[i].quota] += tour->visits[i].supply;
        }
    }
    uint32_t unmet = 0;
    for (uint32_t i = 0; i < tour->quota_count; i++) {
        unmet |= (uint32_t)(supplied[i] < tour->quotas[i].amount) << i;
    }
    return unmet;
}

static void consider(double *restrict costs, const double *restrict legs, double rest,
                     uint32_t count) {
    for (uint32_t from = 0; from < count; from++) {
        double cost = legs[from] + rest;
        costs[from] = cost < costs[from] ? cost : costs[from];
    }
}

// Fills in the costs with that set of visits left, from those of its subsets.
static void tabulate(cw_tour *tour, uint32_t left, uint64_t *work) {
    size_t places = tour->place_count;
    double *costs = tour->costs.items + left * places;
    uint32_t unmet = unmet_quotas(tour, left);
    bool done = !unmet;
    CW_EACH_BIT (i, left) {
        done &= tour->visits[i].quota != CW_NONE;
    }
    for (size_t from = 0; from < places; from++) {
        costs[from] = done ? 0 : INFINITY;
    }
    uint64_t sums = places;
    CW_EACH_BIT (i, done ? 0 : left) {
        const cw_visit *visit = &tour->visits[i];
        bool needless = visit->quota != CW_NONE && !((unmet >> visit->quota) & 1);
        if (needless || (visit->before & left) || (visit->quotas & unmet)) {
            continue;
        }
        const double *rest = tour->costs.items + (left & ~(1U << i)) * places;
        for (uint32_t at = 0; at < visit->place_count; at++) {
            uint32_t place = visit->places[at];
            consider(costs, tour->distances[place], rest[place], tour->place_count);
        }
        sums += visit->place_count * places;
    }
    *work += 1 + sums / SUMS_PER_WORK;
}

bool cw_tour_build(cw_tour *tour, uint64_t *work, uint64_t until) {
    uint32_t sets = tour->visit_count ? 1U << tour->visit_count : 0;
    while (tour->next_set < sets && *work < until) {
        tabulate(tour, tour->next_set++, work);
    }
    return tour->next_set == sets;
}
