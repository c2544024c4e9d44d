#include "methods/common/filter.h"

#include "methods/common/lookup.h"

bool cw_read_filter(cw_call *call, cw_filter *read, cw_error *error) {
    const cw_world *world = call->world->world;
    const char *name = cw_text_param(call, "brain");
    const char *where = cw_text_param(call, "where");
    *read =
        (cw_filter){.tag = cw_text_param(call, "tag"),
                    .brains = CW_NEW(call->arena, cw_brain_filter, cw_world_brain_count(world))};
    if (name) {
        const cw_brain *known = cw_brain_for(call->service, world, name, error);
        if (!known) {
            return cw_fail_within(error, "brain");
        }
        cw_brain_release(known);
    }
    uint32_t most_facts = 0; // the error of the brain with the most facts is likeliest to help
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        size_t agents = 0;
        const cw_brain *brain = cw_world_brain_at(world, index, &agents);
        if (name && strcmp(name, brain->name) != 0) {
            continue;
        }
        cw_error refusal;
        const cw_expr *test =
            where ? cw_brain_condition(brain, where, call->arena, &refusal) : NULL;
        if (test || !where) {
            read->brains[read->brain_count++] = (cw_brain_filter){brain, test};
        } else if (brain->fact_count > most_facts) {
            most_facts = brain->fact_count;
            *error = refusal;
        }
    }
    return read->brain_count > 0 || most_facts == 0 || cw_fail_within(error, "where");
}
