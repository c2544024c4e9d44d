// Picks among scored choices, group by group.
#include "utility/score.h"

// A group's candidates, as a max-heap by score.
typedef struct {
    cw_option_report **items;
    uint32_t count;
} ranking;

// Ties go to the running choice, then to the first.
static bool outranks(const cw_option_report *left, const cw_option_report *right) {
    if (left->score != right->score) {
        return left->score > right->score;
    }
    return left->running != right->running ? left->running : left < right;
}

static void sink(ranking *ranked, uint32_t at) {
    cw_option_report *sinking = ranked->items[at];
    for (uint32_t child = 2 * at + 1; child < ranked->count; child = 2 * at + 1) {
        if (child + 1 < ranked->count && outranks(ranked->items[child + 1], ranked->items[child])) {
            child++;
        }
        if (!outranks(ranked->items[child], sinking)) {
            break;
        }
        ranked->items[at] = ranked->items[child];
        at = child;
    }
    ranked->items[at] = sinking;
}

static cw_option_report *take_best(ranking *ranked) {
    cw_option_report *best = ranked->items[0];
    ranked->items[0] = ranked->items[--ranked->count];
    sink(ranked, 0);
    return best;
}

// The running choice, if it is in the pool even supposing that every rival can start. This is the
// test that the think filter makes, and like the think filter it does not check the rivals' tasks.
static cw_option_report *secure_choice(const ranking *ranked, const cw_group *group) {
    cw_option_report *running = NULL;
    for (uint32_t i = 0; i < ranked->count; i++) {
        if (ranked->items[i]->running && (!running || outranks(ranked->items[i], running))) {
            running = ranked->items[i];
        }
    }
    uint32_t ahead = 0;
    for (uint32_t i = 0; running && i < ranked->count; i++) {
        double score = ranked->items[i]->score;
        ahead += score > running->score;
        if (group->method == CW_WEIGHTED_TOP_PERCENT &&
            running->score < score * cw_pool_fraction(group)) {
            return NULL;
        }
    }
    return ahead < cw_pool_size(group) ? running : NULL;
}

// The pool is best first. Shares are taken relative to the best, so their sum cannot overflow.
static cw_option_report *draw(cw_option_report **pool, uint32_t count, cw_scope *scope) {
    if (count < 2) {
        return count ? pool[0] : NULL;
    }
    double total = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += pool[i]->score / pool[0]->score;
    }
    double left = total * scope->host->random(scope);
    for (uint32_t i = 0; i + 1 < count; i++) {
        left -= pool[i]->score / pool[0]->score;
        if (left < 0) {
            return pool[i];
        }
    }
    return pool[count - 1];
}

static bool can_start(const cw_scores *scores, cw_option_report *choice) {
    bool can = cw_choice_can_start(scores, choice);
    choice->verdict = can ? choice->verdict : CW_OPTION_CANNOT_START;
    return can;
}

static cw_option_report *pick_from_pool(const cw_scores *scores, ranking *ranked,
                                        const cw_group *group) {
    cw_option_report **pool = cw_arena_take(scores->chooser->scratch, ranked->count * sizeof *pool);
    uint32_t count = 0;
    double least = 0;
    while (ranked->count && count < cw_pool_size(group) && ranked->items[0]->score >= least) {
        cw_option_report *choice = take_best(ranked);
        if (choice->running) {
            return choice;
        }
        // An explanation has already checked whether each choice can start.
        if (!scores->explaining && !can_start(scores, choice)) {
            continue;
        }
        if (!count && group->method == CW_WEIGHTED_TOP_PERCENT) {
            least = choice->score * cw_pool_fraction(group);
        }
        pool[count++] = choice;
    }
    return draw(pool, count, scores->chooser->scope);
}

// Takes the best without ordering the rest. NULL when it cannot start.
static cw_option_report *try_best(const cw_scores *scores, ranking *ranked) {
    uint32_t place = 0;
    for (uint32_t i = 1; i < ranked->count; i++) {
        place = outranks(ranked->items[i], ranked->items[place]) ? i : place;
    }
    cw_option_report *best = ranked->items[place];
    ranked->items[place] = ranked->items[--ranked->count];
    return best->running || scores->explaining || can_start(scores, best) ? best : NULL;
}

// Among the choices from `first` on, which are the group's. NULL when there is no candidate.
static cw_option_report *pick(const cw_scores *scores, uint32_t first, const cw_group *group) {
    if (first == scores->count) {
        return NULL;
    }
    ranking ranked = {0};
    ranked.items =
        cw_arena_take(scores->chooser->scratch, (scores->count - first) * sizeof *ranked.items);
    for (uint32_t i = first; i < scores->count; i++) {
        if (scores->items[i].verdict == CW_OPTION_CANDIDATE) {
            ranked.items[ranked.count++] = &scores->items[i];
        }
    }
    cw_option_report *obvious = group->method == CW_HIGHEST && ranked.count
                                    ? try_best(scores, &ranked)
                                    : secure_choice(&ranked, group);
    if (obvious) {
        return obvious;
    }
    for (uint32_t at = ranked.count / 2; at-- > 0;) {
        sink(&ranked, at);
    }
    return pick_from_pool(scores, &ranked, group);
}

static void score_group(cw_scores *scores, const cw_group *group) {
    for (uint32_t i = 0; i < group->options.count; i++) {
        cw_score_option(scores, group->options.items[i]);
    }
}

// The running candidate among the forced options, or else the best that can start.
static cw_option_report *pick_forced(const cw_scores *scores) {
    cw_option_report *best = NULL;
    for (uint32_t i = 0; i < scores->count; i++) {
        cw_option_report *choice = &scores->items[i];
        if (!scores->chooser->forced[choice->option] || choice->verdict != CW_OPTION_CANDIDATE) {
            continue;
        }
        if (choice->running) {
            return choice;
        }
        if ((!best || outranks(choice, best)) && cw_choice_can_start(scores, choice)) {
            best = choice;
        }
    }
    return best;
}

__attribute__((cold)) static const cw_option_report *score_forced(cw_scores *scores) {
    for (uint32_t option = 0; option < scores->scorer->utility->option_count; option++) {
        if (scores->chooser->forced[option]) {
            cw_score_option(scores, option);
        }
    }
    return pick_forced(scores);
}

static cw_choice choice_of(const cw_scores *scores, const cw_option_report *chosen) {
    cw_choice choice = {chosen->option, chosen->running, chosen->score, chosen->context,
                        .runner_up = CW_NONE};
    for (uint32_t i = 0; !choice.same && i < scores->count; i++) {
        const cw_option_report *other = &scores->items[i];
        if (other->verdict == CW_OPTION_CANDIDATE && other->option != choice.option &&
            other->score > choice.runner_up_score) {
            choice.runner_up = other->option;
            choice.runner_up_score = other->score;
        }
    }
    return choice;
}

cw_choice cw_utility_choose(const cw_scorer *scorer, const cw_chooser *chooser) {
    cw_scores scores = {.scorer = scorer, .chooser = chooser};
    const cw_option_report *chosen = chooser->forced ? score_forced(&scores) : NULL;
    for (uint32_t i = 0; !chosen && i < scorer->utility->group_count; i++) {
        const cw_group *group = &scorer->utility->groups[i];
        scores.count = 0;
        score_group(&scores, group);
        chosen = pick(&scores, 0, group);
    }
    return chosen ? choice_of(&scores, chosen) : (cw_choice){.option = CW_NONE};
}

static void judge_candidates(const cw_scores *scores, uint32_t first, bool decided) {
    for (uint32_t i = first; i < scores->count; i++) {
        cw_option_report *choice = &scores->items[i];
        if (choice->verdict != CW_OPTION_CANDIDATE) {
            continue;
        }
        if (!choice->running && !cw_choice_can_start(scores, choice)) {
            choice->verdict = CW_OPTION_CANNOT_START;
        } else if (decided) {
            choice->verdict = CW_OPTION_LESS_URGENT;
        }
    }
}

const cw_option_report *cw_utility_explain(const cw_scorer *scorer, const cw_chooser *chooser,
                                           uint32_t *count) {
    cw_scores scores = {.scorer = scorer, .chooser = chooser, .explaining = true};
    bool forced = chooser->forced && score_forced(&scores);
    scores.count = 0;
    bool decided = false;
    for (uint32_t i = 0; i < scorer->utility->group_count; i++) {
        const cw_group *group = &scorer->utility->groups[i];
        uint32_t first = scores.count;
        score_group(&scores, group);
        judge_candidates(&scores, first, decided);
        cw_option_report *chosen = forced ? NULL : pick(&scores, first, group);
        if (chosen) {
            chosen->verdict = CW_OPTION_CHOSEN;
            decided = true;
        }
    }
    cw_option_report *first = forced ? pick_forced(&scores) : NULL;
    if (first) {
        first->verdict = CW_OPTION_CHOSEN;
    }
    *count = scores.count;
    return scores.items;
}
