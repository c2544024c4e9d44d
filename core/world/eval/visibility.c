#include "world/eval/visibility.h"

#include "world/store/tags.h"

bool cw_has_visible_tag(const cw_worker *worker, cw_handle agent, uint32_t tag) {
    const cw_slot *slot = cw_slot_of(worker->world, agent);
    if (!slot) {
        return false;
    }
    bool frozen = worker->parallel && agent != worker->scope.self;
    const cw_block_tags *tags = frozen ? &slot->block->seen_tags : &slot->block->tags;
    return cw_has_lane(cw_tagged(tags, worker->table->tags[tag]), slot->lane);
}
