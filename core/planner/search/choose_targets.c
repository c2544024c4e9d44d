#include "planner/api/choose_targets.h"

enum { GROWTH = 4, FROZEN_WORDS_PER_WORK = 2 };

static void attempt_search(cw_attempt *attempt, const cw_situation *situation, cw_search *search,
                           cw_plan_cache *cache, uint64_t work) {
    const cw_frozen *frozen = &attempt->frozen;
    bool wide = cw_domain_width(frozen->domain) > 1;
    if (wide && situation->distance_cost != 0) {
        cache = NULL; // so many positions hardly ever recur, and would push out what does
    }
    attempt->outcome = cache ? cw_plan_cache_find(cache, frozen->domain, frozen->input) : NULL;
    attempt->cached = attempt->outcome != NULL;
    if (!attempt->outcome) {
        cw_search_begin(search, frozen->domain, frozen->input);
        attempt->outcome = cw_search_run(search, work);
        if (attempt->outcome && cache) {
            cw_plan_cache_store(cache, frozen->domain, frozen->input, attempt->outcome);
        }
    }
    attempt->work += attempt->outcome ? attempt->outcome->work : work;
    attempt->work += wide ? cw_domain_input_words(frozen->domain) / FROZEN_WORDS_PER_WORK : 0;
}

cw_attempt cw_choose_targets(const cw_domain *domain, const cw_situation *situation,
                             cw_search *search, cw_plan_cache *cache, uint64_t work) {
    cw_attempt attempt = {0};
    cw_target_limits limits = {1, INFINITY};
    for (;;) {
        attempt.frozen = cw_domain_freeze(domain, situation, limits);
        attempt_search(&attempt, situation, search, cache, work);
        const cw_outcome *outcome = attempt.outcome;
        if (!attempt.frozen.partial ||
            (outcome && (outcome->optimal || outcome->status == CW_PLAN_IMPOSSIBLE))) {
            return attempt;
        }
        if (outcome && outcome->status == CW_PLAN_FOUND) {
            limits = (cw_target_limits){UINT32_MAX, outcome->cost};
        } else {
            limits.most = outcome ? limits.most * GROWTH : UINT32_MAX;
        }
    }
}
