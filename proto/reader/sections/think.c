// `think`: how often an agent thinks, by distance and by tag.
#include "reader/reader.h"

static cw_tier read_tier(cw_reader *reader, const cJSON *json, const cw_tier *before) {
    cw_tier tier = {cw_member_number(json, "within", DBL_MAX),
                    cw_member_number(json, "every", reader->brain->think.every)};
    const cJSON *within = cw_json_member(json, "within");
    if (!within && json->next && !cw_node_of(json)->pruned) {
        cw_refuse(reader->document, json, "only the last tier may leave out 'within'");
    } else if (within && before && before->within < DBL_MAX && tier.within <= before->within) {
        cw_refuse(reader->document, within,
                  "tiers go from near to far, so 'within' must be above %.10g", before->within);
    }
    return tier;
}

static void read_tiers(cw_reader *reader, const cJSON *list) {
    cw_think *think = &reader->brain->think;
    if (cw_json_count(list) > CW_MOST_TIERS) {
        cw_refuse_over(reader->document, list, "tiers", CW_MOST_TIERS);
        return;
    }
    cw_tier *tiers = CW_NEW(&reader->brain->arena, cw_tier, cw_json_count(list));
    think->tiers = tiers;
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, list) {
        uint32_t index = think->tier_count++;
        tiers[index] = read_tier(reader, json, index ? &tiers[index - 1] : NULL);
    }
}

static cw_indexes join(cw_reader *reader, cw_indexes first, cw_indexes second) {
    uint32_t count = first.count + second.count;
    uint32_t *items = CW_NEW(&reader->brain->arena, uint32_t, count);
    for (uint32_t index = 0; index < count; index++) {
        items[index] = index < first.count ? first.items[index] : second.items[index - first.count];
    }
    return (cw_indexes){items, count};
}

void cw_read_think(cw_reader *reader) {
    const cJSON *json = cw_top_level(reader, "think");
    const cJSON *tiers = cw_json_member(json, "tiers");
    const cJSON *near = cw_json_member(json, "near");
    cw_think *think = &reader->brain->think;
    think->every = cw_member_number(json, "every", 0.1);
    think->near = cw_read_tag(reader, near);
    think->freeze_tags = cw_read_tag_list(reader, cw_json_member(json, "freeze_tags"));
    think->unless_tags = join(reader, cw_read_tag_list(reader, cw_json_member(json, "unless_tags")),
                              think->freeze_tags);
    read_tiers(reader, tiers);
    if (!json || cw_node_of(json)->pruned) {
        return;
    }
    if (think->tier_count && !near) {
        cw_refuse(reader->document, tiers,
                  "'tiers' needs 'near', the tag of the agents to measure from");
    } else if (near && !tiers) {
        cw_refuse(reader->document, near, "'near' has no meaning without 'tiers'");
    }
}
