// The think filter, which filter.c and filter_avx2.c each compile for their own width of pack.
// Private to those files. It reads what cw_utility_choose would, for the same lanes, to the same
// bits.
#pragma once

#include "utility/considerations_lanes.h"

// A `weighted_top_n` pool that is larger than this is filtered as if it were this large.
enum { MOST_RIVALS = 4 };

static const cw_numbers zeros;

// One group's running and best rival scores, by lane.
typedef struct {
    cw_numbers own;                 // the running option's score, before inertia
    cw_numbers rivals[MOST_RIVALS]; // the others' best scores, in order, or 0
    uint32_t rival_count;
    cw_lanes members; // those whose running option is in the group
    bool scored;      // the arrays have been filled
} standing;

typedef struct {
    const cw_scorer *scorer;
    const cw_batch_chooser *chooser;
    cw_batch *batch;
    cw_lanes open;             // not yet kept, nor given up on
    const cw_option *retainer; // the option by whose inertia `retained` was filled, or NULL
    cw_numbers retained;
    cw_numbers running; // the options, as numbers
} filtering;

typedef struct {
    cw_lanes (*filter)(const cw_scorer *scorer, const cw_batch_chooser *chooser, cw_lanes lanes);
} cw_utility_kernels;

CW_KERNEL_TABLES(cw_utility_kernels)

ON_PACKS cw_lanes lanes_allowed(const cw_option *option, cw_batch *batch, cw_lanes lanes) {
    for (uint32_t i = 0; i < option->required_tags.count; i++) {
        lanes &= batch->tagged(batch, option->required_tags.items[i]);
    }
    for (uint32_t i = 0; i < option->blocking_tags.count; i++) {
        lanes &= ~batch->tagged(batch, option->blocking_tags.items[i]);
    }
    return lanes;
}

// The product or mean of the option's considerations, in the memo or else in `room`.
ON_PACKS const double *combine(const filtering *work, uint32_t index, cw_lanes lanes,
                               double *room) {
    const cw_option *option = &work->scorer->utility->options[index];
    const cw_option_plan *plan = &work->scorer->plans[index];
    if (plan->memoised) {
        cw_score_memo *memo = work->chooser->memo;
        memo->filled |= 1U << index;
        lanes = memo->known[index] = lanes | memo->wanted;
        room = memo->combined[index].lane;
    }
    if (plan->averages || !option->consideration_count) {
        fill(room, 1);
    }
    if (plan->averages) {
        take_mean(option, plan->responses, work->batch, lanes, room);
    } else {
        take_product(option, plan->responses, work->batch, lanes, room);
    }
    return room;
}

// An option scores `factor` times `each`.
typedef struct {
    const double *each;
    double factor;
} scaled;

// Gives 0 for the open lanes that are not among `lanes`.
ON_PACKS scaled score(const filtering *work, uint32_t index, cw_lanes lanes, double *room) {
    const cw_expr *weight = work->scorer->utility->options[index].weight;
    scaled scores = {room, 1};
    if (weight->op == CW_OP_CONSTANT) {
        scores.factor = weight->constant.number;
        scores.each = combine(work, index, scores.factor > 0 ? lanes : 0, room);
    } else {
        cw_numbers buffer;
        const double *weights = values_of(weight, work->batch, lanes, &buffer);
        const double *combined = combine(work, index, lanes & positive(weights), room);
        CW_EACH_PACK (at) {
            cw_pack_store(room + at, cw_pack_load(weights + at) * cw_pack_load(combined + at));
        }
    }
    if (work->open & ~lanes) {
        CW_EACH_PACK (at) {
            cw_pack_store(room + at,
                          cw_pack_keep(cw_pack_mask(lanes >> at), cw_pack_load(scores.each + at)));
        }
        scores.each = room;
    }
    return scores;
}

// Keeps each lane's other rivals sorted, by inserting the one that lost first place.
CW_PACKED void rank_rivals(standing *group, cw_numbers *losers) {
    for (uint32_t place = 1; place < group->rival_count; place++) {
        CW_EACH_PACK (at) {
            cw_pack held = cw_pack_load(group->rivals[place].lane + at);
            cw_pack loser = cw_pack_load(losers->lane + at);
            cw_pack_store(group->rivals[place].lane + at, cw_pack_max(held, loser));
            cw_pack_store(losers->lane + at, cw_pack_min(held, loser));
        }
    }
}

// For a pool of several, or an option with a penalty.
ON_PACKS void enter_as_rival(const filtering *work, standing *group, uint32_t index, scaled scores,
                             const cw_numbers *penalties) {
    const cw_numbers *own_before = group->scored ? &group->own : &zeros;
    const cw_numbers *best_before = group->scored ? &group->rivals[0] : &zeros;
    for (uint32_t place = 1; !group->scored && place < group->rival_count; place++) {
        fill(group->rivals[place].lane, 0);
    }
    cw_numbers losers;
    CW_EACH_PACK (at) {
        cw_bits running = (cw_bits)(cw_pack_load(work->running.lane + at) == (double)index);
        cw_pack base = scores.factor * cw_pack_load(scores.each + at);
        cw_pack own = cw_pack_load(own_before->lane + at);
        cw_pack_store(group->own.lane + at, cw_pack_choose(running, base, own));
        cw_pack rival = cw_pack_keep(~running, base - cw_pack_load(penalties->lane + at));
        cw_pack best = cw_pack_load(best_before->lane + at);
        cw_pack_store(group->rivals[0].lane + at, cw_pack_max(best, rival));
        cw_pack_store(losers.lane + at, cw_pack_min(best, rival));
    }
    rank_rivals(group, &losers);
}

// When only the best rival counts, the running option may be one: it cannot beat itself.
CW_PACKED void enter_plainly(const filtering *work, standing *group, uint32_t index,
                             scaled scores) {
    const cw_numbers *own_before = group->scored ? &group->own : &zeros;
    const cw_numbers *best_before = group->scored ? &group->rivals[0] : &zeros;
    CW_EACH_PACK (at) {
        cw_bits running = (cw_bits)(cw_pack_load(work->running.lane + at) == (double)index);
        cw_pack base = scores.factor * cw_pack_load(scores.each + at);
        cw_pack own = cw_pack_load(own_before->lane + at);
        cw_pack_store(group->own.lane + at, cw_pack_choose(running, base, own));
        cw_pack_store(group->rivals[0].lane + at,
                      cw_pack_max(base, cw_pack_load(best_before->lane + at)));
    }
}

// `lanes` are those for which the option is running or may start.
ON_PACKS void enter_scores(const filtering *work, standing *group, uint32_t index, cw_lanes lanes) {
    const cw_numbers *penalties = work->chooser->penalties ? work->chooser->penalties[index] : NULL;
    cw_numbers room;
    scaled scores = score(work, index, lanes, room.lane);
    cw_batch_look_ahead(work->batch);
    if (penalties || group->rival_count > 1) {
        enter_as_rival(work, group, index, scores, penalties ? penalties : &zeros);
    } else {
        enter_plainly(work, group, index, scores);
    }
    group->scored = true;
}

ON_PACKS void fill_retained(const cw_batch_chooser *chooser, const cw_option *option,
                            double *kept) {
    const cw_option local = *option; // so that the stores cannot be thought to change it
    if (local.inertia_time <= 0) {
        fill(kept, 0);
        return;
    }
    const double *start_scores = chooser->start_score;
    const double *seconds = chooser->running_seconds->lane;
    CW_EACH_PACK (at) {
        cw_pack_store(kept + at, cw_retained(&local, cw_pack_load(start_scores + at),
                                             cw_pack_load(seconds + at)));
    }
}

// Options mostly share their inertia, so the first fills every lane and few others need a pass.
ON_PACKS void retain(filtering *work, const cw_option *option, cw_lanes running) {
    const cw_option *first = work->retainer;
    if (first && first->inertia == option->inertia && first->inertia_time == option->inertia_time) {
        return;
    }
    work->retainer = first ? first : option;
    if (!first) {
        fill_retained(work->chooser, option, work->retained.lane);
        return;
    }
    cw_numbers kept;
    fill_retained(work->chooser, option, kept.lane);
    CW_EACH_PACK (at) {
        cw_pack_store(work->retained.lane + at,
                      cw_pack_choose(cw_pack_mask(running >> at), cw_pack_load(kept.lane + at),
                                     cw_pack_load(work->retained.lane + at)));
    }
}

ON_PACKS void filter_option(filtering *work, standing *group, uint32_t index) {
    const cw_option *option = &work->scorer->utility->options[index];
    cw_batch *batch = work->batch;
    cw_lanes running = cw_lanes_equal(work->chooser->running, index) & work->open;
    cw_lanes allowed = lanes_allowed(option, batch, work->open);
    if (work->scorer->plans[index].opaque) {
        work->open &= ~(running | allowed);
        return;
    }
    cw_lanes starting = allowed & ~running;
    if (option->source_count) {
        // Contexts are scored one agent at a time, so only the lanes with none go on.
        cw_lanes found = starting ? batch->any(batch, option->sources[0].query, starting) : 0;
        work->open &= ~(running | found);
        return;
    }
    work->open &= ~(running & ~allowed);
    running &= allowed;
    starting = option->when ? cw_batch_holds(option->when, batch, starting) : starting;
    starting = option->keeps ? cw_batch_holds(option->keeps, batch, starting) : starting;
    if (running) {
        group->members |= running;
        retain(work, option, running);
    }
    if (running | starting) {
        enter_scores(work, group, index, running | starting);
    }
}

// The lanes whose running choice is in the pool, even if every rival can start.
ON_PACKS cw_lanes lanes_secure(const filtering *work, const standing *stands,
                               const cw_group *group) {
    double fraction = 1;
    if (group->method == CW_WEIGHTED_ALL) {
        fraction = 0;
    } else if (group->method == CW_WEIGHTED_TOP_PERCENT) {
        fraction = cw_pool_fraction(group);
    }
    const double *rivals = stands->rivals[stands->rival_count - 1].lane;
    cw_lanes lanes = 0;
    CW_EACH_PACK (at) {
        cw_pack own = cw_pack_max(cw_pack_load(stands->own.lane + at),
                                  cw_pack_load(work->retained.lane + at));
        cw_pack least = cw_pack_load(rivals + at) * fraction;
        lanes |= cw_pack_lanes((cw_bits)(own > 0.0) & (cw_bits)(own >= least)) << at;
    }
    return lanes;
}

// Returns the lanes that keep a choice in this group, and leaves open those that look further.
ON_PACKS cw_lanes filter_group(filtering *work, const cw_group *group) {
    standing stands;
    stands.rival_count =
        group->method == CW_WEIGHTED_TOP_N ? (uint32_t)cw_min(cw_pool_size(group), MOST_RIVALS) : 1;
    stands.members = 0;
    stands.scored = false;
    for (uint32_t i = 0; i < group->options.count && work->open; i++) {
        filter_option(work, &stands, group->options.items[i]);
    }
    if (!stands.scored) {
        return 0;
    }
    cw_lanes members = stands.members & work->open;
    work->open &= ~members;
    if (work->open) {
        work->open &= ~positive(stands.rivals[0].lane);
    }
    return members ? members & lanes_secure(work, &stands, group) : 0;
}

ON_PACKS cw_lanes filter(const cw_scorer *scorer, const cw_batch_chooser *chooser, cw_lanes lanes) {
    filtering work; // not zeroed: its arrays are large, and are filled before they are read
    work.scorer = scorer;
    work.chooser = chooser;
    work.batch = chooser->batch;
    work.open = lanes;
    work.retainer = NULL;
    chooser->memo->scorer = scorer;
    chooser->memo->stale = 0;
    chooser->memo->filled = 0;
    for (uint32_t lane = 0; lane < CW_LANES; lane++) {
        work.running.lane[lane] = chooser->running[lane];
    }
    cw_lanes kept = 0;
    for (uint32_t i = 0; i < scorer->utility->group_count && work.open; i++) {
        kept |= filter_group(&work, &scorer->utility->groups[i]);
    }
    return kept;
}

CW_DEFINE_KERNELS(cw_utility_kernels) = {filter};
