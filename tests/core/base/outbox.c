#include "base/outbox.h"
#include "base/random.h"

#include <criterion/criterion.h>

static uint32_t roll(uint64_t *draws, uint32_t sides) {
    return (uint32_t)(cw_mix(++*draws) % sides);
}

enum { MOST = 5000 };

// An item points to its own key's place in `keys`, which shows both its key and its first order.
static void check_sort(size_t count, uint32_t serials, uint64_t stride, uint64_t *draws) {
    static uint64_t keys[MOST];
    cw_outbox all = {0};
    cw_outbox worker = {0};
    for (size_t index = 0; index < count; index++) {
        keys[index] = cw_post_key(roll(draws, 4), roll(draws, serials) * stride);
        CW_PUSH(worker, (cw_post){keys[index], &keys[index]});
        if (roll(draws, 50) == 0) {
            cw_outbox_gather(&all, &worker);
        }
    }
    cw_outbox_gather(&all, &worker);
    cr_assert_eq(worker.count, 0);
    cw_outbox_sort(&all, &worker);
    cr_assert_eq(all.count, count);
    for (size_t index = 0; index < count; index++) {
        const cw_post *post = &all.items[index];
        cr_assert_eq(post->key, *(const uint64_t *)post->item);
        cr_assert(index == 0 || post[-1].key < post->key ||
                  (post[-1].key == post->key && post[-1].item < post->item));
    }
    CW_FREE_VECTOR(all);
    CW_FREE_VECTOR(worker);
}

Test(outbox, sorts_by_stage_then_serial_and_keeps_the_order_of_equals) {
    const size_t counts[] = {0, 1, 2, 3, 17, 64, 65, 300, MOST};
    uint64_t draws = 0;
    for (size_t index = 0; index < CW_COUNT_OF(counts); index++) {
        check_sort(counts[index], 1, 1, &draws);
        check_sort(counts[index], 40, 1, &draws);
        check_sort(counts[index], 100000, 1, &draws);
        check_sort(counts[index], 1000, 1000000007, &draws);
    }
}
