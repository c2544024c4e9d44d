// Internal: the stages of compiling a domain, in order.
#pragma once

#include "planner/model/model.h"

void cw_compile_cases(cw_domain *domain);
// How many operators the domain's cases give at that width.
uint32_t cw_count_operators(const cw_domain *domain, uint32_t width);
void cw_compile_operators(cw_domain *domain);
void cw_compile_doors(cw_domain *domain);
void cw_pack_domain(cw_domain *domain);
// These are for the domain of width 1 alone.
void cw_signature_compile(cw_domain *domain);
void cw_plan_check_compile(cw_domain *domain);

// `actions` are those that it may use; NULL for all of the brain's. `terrain` may be NULL.
cw_domain *cw_domain_create(const cw_brain *brain, const cw_terrain *terrain, uint32_t goal,
                            const cw_indexes *actions);
cw_domain *cw_domain_create_wider(const cw_domain *narrowest, uint32_t width);
// With its wider ones.
void cw_domain_destroy(cw_domain *domain);
