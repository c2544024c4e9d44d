#include "utility/scorer.h"

#include "utility/curves.h"

// The logistic curve's base is this times m.
#define LOGISTIC_BASE (1000 * M_E)

static cw_shape shape_of(const cw_curve *curve) {
    bool bare = curve->m == 1 && curve->c == 0 && curve->b == 0;
    switch (curve->type) {
    case CW_CURVE_LINEAR:
        return bare ? CW_SHAPE_IDENTITY : CW_SHAPE_LINEAR;
    case CW_CURVE_QUADRATIC:
        if (curve->k == 2) {
            return bare ? CW_SHAPE_BARE_SQUARE : CW_SHAPE_SQUARE;
        }
        if (curve->k == 3) {
            return bare ? CW_SHAPE_BARE_CUBE : CW_SHAPE_CUBE;
        }
        return CW_SHAPE_POWER;
    case CW_CURVE_EXPONENTIAL:
        return curve->m > 0 ? CW_SHAPE_EXPONENTIAL : CW_SHAPE_IRREGULAR;
    case CW_CURVE_LOGISTIC:
        return curve->m > 0 ? CW_SHAPE_LOGISTIC : CW_SHAPE_IRREGULAR;
    case CW_CURVE_STEP:
        return CW_SHAPE_STEP;
    case CW_CURVE_POINTS:
        return CW_SHAPE_POINTS;
    }
    CW_UNREACHABLE();
}

double cw_irregular_curve(const cw_response *response, double x) {
    const cw_curve *curve = &response->curve;
    if (curve->type == CW_CURVE_EXPONENTIAL) {
        return cw_pow(response->base, cw_saturate(curve->k * x - curve->c)) + curve->b;
    }
    return cw_divide(curve->k, 1 + cw_pow(response->base, curve->c - x)) + curve->b;
}

static uint32_t reads_of(const cw_expr *expr) {
    return expr ? expr->reads : 0;
}

static uint32_t consideration_reads(const cw_consideration *consideration) {
    return consideration->input->reads | consideration->min->reads | consideration->max->reads;
}

// A curve with jumps keeps the division: it could magnify the rounding of the reciprocal.
static void fix_bounds(cw_response *response, const cw_expr *min, const cw_expr *max) {
    if (min->op != CW_OP_CONSTANT || max->op != CW_OP_CONSTANT ||
        response->shape == CW_SHAPE_STEP || response->shape == CW_SHAPE_POINTS) {
        return;
    }
    double span = max->constant.number - min->constant.number;
    if (fabs(span) > 0x1p-500 && fabs(span) < 0x1p500) {
        response->fixed_bounds = true;
        response->origin = min->constant.number;
        response->scale = 1 / span;
        if (span * response->scale < 1) {
            response->scale *= 1 + DBL_EPSILON; // so that `max` gives exactly 1
        }
    }
}

static bool is_in_bounds(const cw_response *response, double input) {
    double x = cw_stretch(response, cw_pack_of(input))[0];
    return x >= 0 && x <= 1;
}

// Rounding is monotonic, so checking the range's ends is enough. Unused rows hold 0.
static bool stays_in_bounds(const cw_response *response, const cw_brain *brain,
                            const cw_expr *input) {
    if (!response->fixed_bounds || input->op != CW_OP_FACT || input->type.kind != CW_NUMBER) {
        return false;
    }
    const cw_fact *fact = &brain->facts[input->index];
    return is_in_bounds(response, fact->min) && is_in_bounds(response, fact->max) &&
           is_in_bounds(response, 0);
}

static bool is_moderate_at(const cw_response *response, double x) {
    return fabs(cw_before_power(response, response->shape, cw_pack_of(x))[0]) < CW_GREATEST_POWER;
}

static cw_response response_of(const cw_brain *brain, const cw_consideration *consideration) {
    const cw_curve *curve = &consideration->curve;
    double base =
        curve->type == CW_CURVE_LOGISTIC ? cw_saturate(LOGISTIC_BASE * curve->m) : curve->m;
    cw_response response = {
        .shape = shape_of(curve),
        .curve = *curve,
        .base = base,
        .log2_base = cw_log(base) / M_LN2,
        .scale = 1,
        .looks_around = consideration_reads(consideration) & CW_READS_QUERY,
    };
    fix_bounds(&response, consideration->min, consideration->max);
    response.in_bounds = stays_in_bounds(&response, brain, consideration->input);
    response.moderate = is_moderate_at(&response, 0) && is_moderate_at(&response, 1);
    return response;
}

static uint32_t considerations_read(const cw_option *option) {
    uint32_t reads = 0;
    for (uint32_t i = 0; i < option->consideration_count; i++) {
        reads |= consideration_reads(&option->considerations[i]);
    }
    return reads;
}

static bool is_opaque(const cw_brain *brain, const cw_option *option) {
    if (option->source_count) {
        // The think filter runs no more of such an option than its first query.
        return brain->queries[option->sources[0].query].reads & CW_READS_RANDOM;
    }
    uint32_t reads = reads_of(option->when) | reads_of(option->keeps) | option->weight->reads |
                     considerations_read(option);
    for (uint32_t i = 0; i < option->param_count; i++) {
        if ((reads & CW_READS_LOCAL) ||
            (option->params[i].value->reads & (CW_READS_RANDOM | CW_READS_QUERY))) {
            return true;
        }
    }
    return reads & CW_READS_RANDOM;
}

const cw_scorer *cw_scorer_create(cw_arena *arena, const cw_brain *brain, uint32_t utility) {
    const cw_utility *chosen = &brain->utilities[utility];
    cw_option_plan *plans = CW_NEW(arena, cw_option_plan, chosen->option_count);
    for (uint32_t i = 0; i < chosen->option_count; i++) {
        const cw_option *option = &chosen->options[i];
        cw_response *responses = CW_NEW(arena, cw_response, option->consideration_count);
        for (uint32_t j = 0; j < option->consideration_count; j++) {
            responses[j] = response_of(brain, &option->considerations[j]);
        }
        plans[i] = (cw_option_plan){
            .responses = responses,
            .averages = chosen->geometric_mean && option->consideration_count > 1,
            .opaque = is_opaque(brain, option),
            .memoised = i < CW_MEMO_OPTIONS &&
                        !(considerations_read(option) & ~(CW_READS_OWN | CW_READS_WORLD)),
        };
    }
    cw_scorer *scorer = CW_NEW(arena, cw_scorer, 1);
    *scorer = (cw_scorer){.brain = brain, .utility = chosen, .plans = plans};
    return scorer;
}
