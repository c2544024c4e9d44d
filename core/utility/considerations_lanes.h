// An option's considerations for a whole block, to the same bits as score.c gives one agent.
// Private to filter_lanes.h.
#pragma once

#include "utility/curves.h"

#define ON_PACKS CW_PACK_TARGET static

#define EIGHT_ONES 1, 1, 1, 1, 1, 1, 1, 1
static const cw_numbers ones = {{EIGHT_ONES, EIGHT_ONES, EIGHT_ONES, EIGHT_ONES, EIGHT_ONES,
                                 EIGHT_ONES, EIGHT_ONES, EIGHT_ONES}};

CW_PACKED void fill(double *numbers, double value) {
    CW_EACH_PACK (at) {
        cw_pack_store(numbers + at, cw_pack_of(value));
    }
}

ON_PACKS cw_lanes positive(const double *numbers) {
    cw_lanes lanes = 0;
    CW_EACH_PACK (at) {
        lanes |= cw_pack_lanes((cw_bits)(cw_pack_load(numbers + at) > 0.0)) << at;
    }
    return lanes;
}

// A number fact is read in place; anything else is evaluated into `buffer`.
CW_PACKED const double *values_of(const cw_expr *expr, cw_batch *batch, cw_lanes lanes,
                                  cw_numbers *buffer) {
    if (expr->op == CW_OP_FACT && expr->type.kind == CW_NUMBER) {
        return (const double *)(batch->columns + expr->offset);
    }
    cw_batch_evaluate(expr, batch, lanes, buffer);
    return buffer->lane;
}

CW_PACKED void multiply_as(const cw_response *response, cw_shape shape, const double *inputs,
                           const double *so_far, double *product) {
    const cw_response local = *response; // so that the stores cannot be thought to change it
    if (local.in_bounds) {
        CW_EACH_PACK (at) {
            cw_pack x = cw_stretch(&local, cw_pack_load(inputs + at));
            cw_pack_store(product + at, cw_pack_load(so_far + at) * cw_respond(&local, shape, x));
        }
        return;
    }
    CW_EACH_PACK (at) {
        cw_pack x = cw_rescale(&local, cw_pack_load(inputs + at));
        cw_pack_store(product + at, cw_pack_load(so_far + at) * cw_respond(&local, shape, x));
    }
}

CW_PACKED void before_powers(const cw_response *response, cw_shape shape, const double *inputs,
                             double *powers) {
    if (response->in_bounds) {
        CW_EACH_PACK (at) {
            cw_pack x = cw_stretch(response, cw_pack_load(inputs + at));
            cw_pack_store(powers + at, cw_before_power(response, shape, x));
        }
        return;
    }
    CW_EACH_PACK (at) {
        cw_pack x = cw_rescale(response, cw_pack_load(inputs + at));
        cw_pack_store(powers + at, cw_before_power(response, shape, x));
    }
}

// Not inlined, so that the curves which need it share one copy in the instruction cache.
__attribute__((noinline)) ON_PACKS void raise_two(double *powers, bool moderate) {
    if (moderate) {
        CW_EACH_PACK (at) {
            cw_pack_store(powers + at, cw_moderate_power_of_two(cw_pack_load(powers + at)));
        }
        return;
    }
    CW_EACH_PACK (at) {
        cw_pack_store(powers + at, cw_power_of_two(cw_pack_load(powers + at)));
    }
}

// Three passes, because one would have a dependency chain too long for the CPU to pipeline.
CW_PACKED void multiply_by_power(const cw_response *response, cw_shape shape, const double *inputs,
                                 const double *so_far, double *product) {
    const cw_response local = *response;
    cw_numbers powers;
    before_powers(&local, shape, inputs, powers.lane);
    if (shape == CW_SHAPE_POWER) {
        cw_pow_lanes(powers.lane, local.curve.k, CW_PACK == 2);
    } else {
        raise_two(powers.lane, local.moderate);
    }
    CW_EACH_PACK (at) {
        cw_pack y = cw_after_power(&local.curve, shape, cw_pack_load(powers.lane + at));
        cw_pack_store(product + at, cw_pack_load(so_far + at) * y);
    }
}

CW_PACKED void multiply_by_curve(const cw_response *response, const double *inputs,
                                 const double *so_far, double *product) {
    switch (response->shape) {
    case CW_SHAPE_IDENTITY:
        multiply_as(response, CW_SHAPE_IDENTITY, inputs, so_far, product);
        break;
    case CW_SHAPE_LINEAR:
        multiply_as(response, CW_SHAPE_LINEAR, inputs, so_far, product);
        break;
    case CW_SHAPE_SQUARE:
        multiply_as(response, CW_SHAPE_SQUARE, inputs, so_far, product);
        break;
    case CW_SHAPE_CUBE:
        multiply_as(response, CW_SHAPE_CUBE, inputs, so_far, product);
        break;
    case CW_SHAPE_BARE_SQUARE:
        multiply_as(response, CW_SHAPE_BARE_SQUARE, inputs, so_far, product);
        break;
    case CW_SHAPE_BARE_CUBE:
        multiply_as(response, CW_SHAPE_BARE_CUBE, inputs, so_far, product);
        break;
    case CW_SHAPE_POWER:
        multiply_by_power(response, CW_SHAPE_POWER, inputs, so_far, product);
        break;
    case CW_SHAPE_EXPONENTIAL:
        multiply_by_power(response, CW_SHAPE_EXPONENTIAL, inputs, so_far, product);
        break;
    case CW_SHAPE_LOGISTIC:
        multiply_by_power(response, CW_SHAPE_LOGISTIC, inputs, so_far, product);
        break;
    case CW_SHAPE_STEP:
        multiply_as(response, CW_SHAPE_STEP, inputs, so_far, product);
        break;
    case CW_SHAPE_POINTS:
        multiply_as(response, CW_SHAPE_POINTS, inputs, so_far, product);
        break;
    case CW_SHAPE_IRREGULAR:
        multiply_as(response, CW_SHAPE_IRREGULAR, inputs, so_far, product);
        break;
    }
}

// For bounds that are not fixed: the consideration's x, which takes the place of its input.
ON_PACKS const double *normalised(const cw_consideration *consideration, cw_batch *batch,
                                  cw_lanes lanes, const double *input, double *room) {
    cw_numbers buffers[2];
    const double *min = values_of(consideration->min, batch, lanes, &buffers[0]);
    const double *max = values_of(consideration->max, batch, lanes, &buffers[1]);
    CW_EACH_PACK (at) {
        cw_pack x =
            cw_normalise(cw_pack_load(input + at), cw_pack_load(min + at), cw_pack_load(max + at));
        cw_pack_store(room + at, x);
    }
    return room;
}

ON_PACKS void multiply_by(const cw_consideration *consideration, const cw_response *response,
                          cw_batch *batch, cw_lanes lanes, const double *so_far, double *product) {
    cw_batch_look_ahead(batch);
    cw_numbers buffer;
    const double *input = values_of(consideration->input, batch, lanes, &buffer);
    if (!response->fixed_bounds) {
        input = normalised(consideration, batch, lanes, input, buffer.lane);
    }
    multiply_by_curve(response, input, so_far, product);
}

ON_PACKS void take_product(const cw_option *option, const cw_response *responses, cw_batch *batch,
                           cw_lanes lanes, double *product) {
    for (uint32_t i = 0; i < option->consideration_count; i++) {
        lanes &= i && responses[i].looks_around ? positive(product) : lanes;
        multiply_by(&option->considerations[i], &responses[i], batch, lanes,
                    i ? product : ones.lane, product);
    }
}

ON_PACKS void take_mean(const cw_option *option, const cw_response *responses, cw_batch *batch,
                        cw_lanes lanes, double *product) {
    cw_numbers least;
    cw_numbers greatest;
    fill(least.lane, 1);
    fill(greatest.lane, 0);
    for (uint32_t i = 0; i < option->consideration_count; i++) {
        cw_numbers results;
        lanes &= responses[i].looks_around ? positive(product) : lanes;
        multiply_by(&option->considerations[i], &responses[i], batch, lanes, ones.lane,
                    results.lane);
        CW_EACH_PACK (at) {
            cw_pack y = cw_pack_load(results.lane + at);
            cw_pack_store(product + at, cw_pack_load(product + at) * y);
            cw_pack_store(least.lane + at, cw_pack_min(cw_pack_load(least.lane + at), y));
            cw_pack_store(greatest.lane + at, cw_pack_max(cw_pack_load(greatest.lane + at), y));
        }
    }
    cw_pow_lanes(product, 1.0 / option->consideration_count, CW_PACK == 2);
    CW_EACH_PACK (at) {
        cw_pack mean = cw_bound_mean(cw_pack_load(product + at), cw_pack_load(least.lane + at),
                                     cw_pack_load(greatest.lane + at));
        cw_pack_store(product + at, mean);
    }
}
