#include "utility/score.h"

#include "utility/curves.h"

// The state of scoring one option in each of its contexts.
typedef struct {
    cw_scores *scores;
    cw_scope *scope;
    uint32_t index;
    const cw_option *option;
    const cw_option_plan *plan;
    const cw_value *outer; // what its locals held before: the running context, if it is running
    bool tags_allow;
    uint32_t contexts_left;
    uint64_t queries_left; // bounds the work when most combinations come to nothing
} inquiry;

static uint32_t context_size(const cw_option *option) {
    return option->source_count + option->param_count;
}

static uint32_t context_local(const cw_option *option, uint32_t at) {
    return at < option->source_count ? option->sources[at].local
                                     : option->params[at - option->source_count].local;
}

static const cw_value *copy_context(const cw_chooser *chooser, const cw_option *option) {
    uint32_t size = context_size(option);
    if (!size) {
        return NULL;
    }
    cw_value *context = cw_arena_take(chooser->scratch, size * sizeof *context);
    for (uint32_t i = 0; i < size; i++) {
        context[i] = chooser->scope->locals[context_local(option, i)];
    }
    return context;
}

static void bind_context(cw_scope *scope, const cw_option *option, const cw_value *context) {
    for (uint32_t i = 0; context && i < context_size(option); i++) {
        scope->locals[context_local(option, i)] = context[i];
    }
}

bool cw_choice_can_start(const cw_scores *scores, const cw_option_report *choice) {
    const cw_chooser *chooser = scores->chooser;
    const cw_option *option = &scores->scorer->utility->options[choice->option];
    const cw_value *outer = copy_context(chooser, option);
    bind_context(chooser->scope, option, choice->context);
    bool can = chooser->can_start(chooser->scope, option);
    bind_context(chooser->scope, option, outer);
    return can;
}

// Reserves room for one more choice. The caller adds it by incrementing `count`.
static cw_option_report *next_choice(cw_scores *scores) {
    if (scores->count == scores->capacity) {
        scores->capacity = scores->capacity ? 2 * scores->capacity : 8;
        cw_option_report *items =
            cw_arena_take(scores->chooser->scratch, scores->capacity * sizeof *items);
        if (scores->count) {
            memcpy(items, scores->items, scores->count * sizeof *items);
        }
        scores->items = items;
    }
    return &scores->items[scores->count];
}

static bool tags_allow(const cw_option *option, cw_scope *scope) {
    for (uint32_t i = 0; i < option->required_tags.count; i++) {
        if (!scope->host->has_tag(scope, scope->self, option->required_tags.items[i])) {
            return false;
        }
    }
    for (uint32_t i = 0; i < option->blocking_tags.count; i++) {
        if (scope->host->has_tag(scope, scope->self, option->blocking_tags.items[i])) {
            return false;
        }
    }
    return true;
}

// Bounds and weights are nearly always constants.
static double evaluate(const cw_expr *expr, cw_scope *scope) {
    return expr->op == CW_OP_CONSTANT ? expr->constant.number : cw_evaluate_number(expr, scope);
}

static cw_consideration_report consider(const cw_consideration *consideration,
                                        const cw_response *response, cw_scope *scope) {
    cw_consideration_report report;
    report.input = cw_evaluate_number(consideration->input, scope);
    report.min = evaluate(consideration->min, scope);
    report.max = evaluate(consideration->max, scope);
    cw_pack input = cw_pack_of(report.input);
    cw_pack min = cw_pack_of(report.min);
    cw_pack max = cw_pack_of(report.max);
    cw_pack x =
        response->fixed_bounds ? cw_rescale(response, input) : cw_normalise(input, min, max);
    report.x = x[0];
    report.y = cw_respond(response, response->shape, x)[0];
    return report;
}

// The considerations' product or mean. Without `reports`, none queries or draws after a zero.
static double combine(const inquiry *asked, cw_consideration_report *reports) {
    uint32_t count = asked->option->consideration_count;
    double product = 1;
    double least = 1;
    double greatest = 0;
    for (uint32_t i = 0; i < count; i++) {
        // Testing only before slow ones lets the CPU work on several curves at once.
        bool slow = asked->plan->opaque || asked->plan->responses[i].looks_around;
        if (slow && !reports && product <= 0) {
            break;
        }
        cw_consideration_report report =
            consider(&asked->option->considerations[i], &asked->plan->responses[i], asked->scope);
        product *= report.y;
        least = cw_min(least, report.y);
        greatest = cw_max(greatest, report.y);
        if (reports) {
            reports[i] = report;
        }
    }
    if (!asked->plan->averages) {
        return product;
    }
    cw_pack root = cw_pack_of(cw_pow(product, 1.0 / count));
    return cw_bound_mean(root, cw_pack_of(least), cw_pack_of(greatest))[0];
}

// As `combine`, unless the think filter has done it already.
static double recall_or_combine(const inquiry *asked, cw_consideration_report *reports) {
    const cw_score_memo *memo = asked->scores->chooser->memo;
    uint32_t lane = asked->scope->lane;
    if (!reports && memo && memo->scorer == asked->scores->scorer && asked->plan->memoised &&
        ((memo->filled >> asked->index) & 1) &&
        cw_has_lane(memo->known[asked->index] & ~memo->stale, lane)) {
        return memo->combined[asked->index].lane[lane];
    }
    return combine(asked, reports);
}

static bool is_running_value(const inquiry *asked, uint32_t source) {
    uint32_t local = asked->option->sources[source].local;
    const uint16_t *points = asked->scores->chooser->running_points;
    cw_value now = asked->scope->locals[local];
    if (asked->scores->scorer->brain->locals[local].type.kind != CW_VEC3) {
        return now.number == asked->outer[source].number;
    }
    if (points && points[source]) {
        return now.point.number == (float)points[source];
    }
    return cw_distance(now.vector, asked->outer[source].vector) <= CW_CONTEXT_TOLERANCE;
}

static bool is_running(const inquiry *asked) {
    if (asked->index != asked->scores->chooser->running) {
        return false;
    }
    for (uint32_t i = 0; i < asked->option->source_count; i++) {
        if (!is_running_value(asked, i)) {
            return false;
        }
    }
    return true;
}

static cw_option_verdict admit(const inquiry *asked, bool running) {
    if (!asked->tags_allow) {
        return CW_OPTION_TAGS;
    }
    if (!running && !cw_holds(asked->option->when, asked->scope)) {
        return CW_OPTION_WHEN_FALSE;
    }
    if ((!running || asked->scores->explaining) && !cw_holds(asked->option->keeps, asked->scope)) {
        return CW_OPTION_WHILE_FALSE;
    }
    return CW_OPTION_CANDIDATE;
}

static void weigh(const inquiry *asked, cw_option_report *choice) {
    const cw_chooser *chooser = asked->scores->chooser;
    cw_consideration_report *reports = NULL;
    if (asked->scores->explaining) {
        reports =
            CW_NEW(chooser->scratch, cw_consideration_report, asked->option->consideration_count);
    }
    choice->considerations = reports;
    choice->weight = evaluate(asked->option->weight, asked->scope);
    if (chooser->penalties && asked->index != chooser->running &&
        !(chooser->forced && chooser->forced[asked->index])) {
        choice->penalty = chooser->penalties[asked->index];
    }
    choice->bias = chooser->biases ? chooser->biases[asked->index] : 0;
    if (choice->running) {
        choice->retained = cw_retained(asked->option, cw_pack_of(chooser->start_score),
                                       cw_pack_of(chooser->running_seconds))[0];
    }
    double base =
        choice->weight > 0 || reports ? choice->weight * recall_or_combine(asked, reports) : 0;
    double adjusted = base > 0 ? cw_saturate(base - choice->penalty + choice->bias) : 0;
    choice->score = cw_max(adjusted, choice->retained);
}

__attribute__((cold)) static void explain_refusal(const inquiry *asked, cw_option_report *choice) {
    if (choice->verdict == CW_OPTION_WHEN_FALSE || choice->verdict == CW_OPTION_WHILE_FALSE) {
        cw_arena *arena = asked->scores->chooser->scratch;
        bool starting = choice->verdict == CW_OPTION_WHEN_FALSE;
        cw_false_clauses unmet = cw_find_false_clauses(
            starting ? asked->option->when : asked->option->keeps, asked->scope, arena);
        choice->unmet = cw_arena_copy(arena, &unmet, sizeof unmet);
    }
}

// Scores the context that the locals hold.
static void score_context(const inquiry *asked) {
    const cw_option *option = asked->option;
    bool explaining = asked->scores->explaining;
    for (uint32_t i = 0; i < option->param_count; i++) {
        cw_value value = cw_evaluate(option->params[i].value, asked->scope);
        asked->scope->locals[option->params[i].local] = value;
    }
    cw_option_report *choice = next_choice(asked->scores);
    *choice = (cw_option_report){.option = asked->index, .running = is_running(asked)};
    choice->verdict = admit(asked, choice->running);
    if (choice->verdict == CW_OPTION_CANDIDATE || explaining) {
        weigh(asked, choice);
    }
    if (choice->verdict != CW_OPTION_CANDIDATE) {
        choice->score = 0;
        if (explaining) {
            explain_refusal(asked, choice);
        }
    } else if (choice->score <= 0) {
        choice->verdict = CW_OPTION_ZERO;
    }
    if (choice->verdict == CW_OPTION_CANDIDATE || explaining) {
        choice->context = copy_context(asked->scores->chooser, option);
        asked->scores->count++;
    }
}

// Binds the sources from `depth` on, in every combination, nearest results first.
static void score_contexts(inquiry *asked, uint32_t depth) {
    if (depth == asked->option->source_count) {
        asked->contexts_left--;
        score_context(asked);
        return;
    }
    if (!asked->queries_left) {
        return;
    }
    asked->queries_left--;
    cw_scope *scope = asked->scope;
    const cw_context_source *source = &asked->option->sources[depth];
    uint32_t count = 0;
    const cw_value *results =
        scope->host->query(scope, source->query, asked->scores->chooser->max_contexts, &count);
    for (uint32_t i = 0; i < count && asked->contexts_left; i++) {
        scope->locals[source->local] = results[i];
        score_contexts(asked, depth + 1);
    }
    scope->host->query_done(scope);
}

void cw_score_option(cw_scores *scores, uint32_t option) {
    const cw_chooser *chooser = scores->chooser;
    inquiry asked = {.scores = scores,
                     .scope = chooser->scope,
                     .index = option,
                     .option = &scores->scorer->utility->options[option],
                     .plan = &scores->scorer->plans[option],
                     .contexts_left = chooser->max_contexts};
    asked.tags_allow = tags_allow(asked.option, asked.scope);
    if (!asked.tags_allow && !scores->explaining) {
        return;
    }
    if (!asked.option->source_count && !asked.option->param_count) {
        score_context(&asked);
        return;
    }
    asked.queries_left = (uint64_t)chooser->max_contexts * asked.option->source_count;
    asked.outer = copy_context(chooser, asked.option);
    uint32_t count_before = scores->count;
    score_contexts(&asked, 0);
    bind_context(asked.scope, asked.option, asked.outer);
    if (scores->explaining && scores->count == count_before) {
        cw_option_verdict verdict = asked.tags_allow ? CW_OPTION_NO_CONTEXT : CW_OPTION_TAGS;
        *next_choice(scores) = (cw_option_report){.option = option, .verdict = verdict};
        scores->count++;
    }
}
