/* The request `rows`: one page of a query's matches. */
#include "order.h"
#include "scan.h"

enum {
    MOST_KEYS = 16,
    PAGE_BUDGET = 16384, /* values in a page, shared by its rows and their components */
    MOST_VALUE_BUDGET = 64
};

static json_t *keyed_json(cadre_world *world, cadre_component component, uint32_t slot,
    size_t budget)
{
    uint32_t keys[MOST_KEYS];
    const uint32_t count = cdr_first_keys(world, component, slot, keys, MOST_KEYS);
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++) {
        json_t *const item = json_pack("{s:I, s:o}", "key", (json_int_t)keys[i], "value",
            cdr_component_json(world, component, keys[i], slot, budget / count + 1));
        list = cdr_json_push(list, cdr_with_key_name(item, "name", world, component, keys[i]));
    }
    return list;
}

static json_t *row_json(cadre_world *world, cadre_entity entity, const cdr_window *page)
{
    const uint32_t count = cdr_component_count(world, entity.archetype);
    size_t budget = (size_t)(PAGE_BUDGET / (page->limit * count + 1)) + 8;
    budget = budget < MOST_VALUE_BUDGET ? budget : MOST_VALUE_BUDGET;
    json_t *values = json_object();
    for (uint32_t i = 0; i < count; i++) {
        const cadre_component component = cadre_component_at(world, entity.archetype, i);
        const cadre_component_desc *const desc = cadre_component_describe(world, component);
        if (cdr_has_keys(desc))
            values = cdr_json_with(values, desc->name,
                keyed_json(world, component, entity.slot, budget));
        else if (cadre_has(world, component, 0, entity.slot))
            values = cdr_json_with(values, desc->name,
                cdr_component_json(world, component, 0, entity.slot, budget));
    }
    json_t *row = cdr_link(world, entity.archetype, entity.slot);
    if (cdr_is_deleting(world, entity))
        row = cdr_json_with(row, "deleting", json_true());
    return cdr_json_with(row, "values", values);
}

/* Needs no order: a million matches are counted in some thousands of words. */
static json_t *page_by_slot(cdr_request *request, const char *query, cadre_archetype subject,
    const cdr_window *page)
{
    const uint64_t end = page->offset + page->limit;
    json_t *rows = json_array();
    uint64_t total = 0;
    cadre_archetype archetype;
    for (uint32_t i = 0; (archetype = cdr_subject_member(request, subject, i)).id; i++) {
        cdr_match_bits bits;
        if (!cdr_match_member(request, query, archetype, i, &bits)) {
            json_decref(rows);
            return NULL;
        }
        for (size_t word = 0; word < bits.count; word++) {
            const uint64_t first = total;
            total += cdr_count_bits(bits.words[word]);
            if (total <= page->offset || first >= end)
                continue;
            uint32_t slots[64];
            const uint32_t count = cdr_list_bits(bits.words[word], word, slots);
            for (uint32_t j = 0; j < count; j++) {
                if (first + j >= page->offset && first + j < end)
                    rows = cdr_json_push(rows,
                        row_json(request->world, (cadre_entity){archetype, slots[j]}, page));
            }
        }
    }
    return cdr_json_with(cdr_page_reply(page, total, "rows", rows), "stale", json_false());
}

static json_t *page_by_rank(const cdr_request *request, cadre_archetype subject,
    const cdr_ranking *ranking, const cdr_window *page)
{
    cadre_world *const world = request->world;
    json_t *rows = json_array();
    for (uint64_t i = page->offset; i < page->offset + page->limit && i < ranking->count; i++) {
        const cdr_ranked *const item = &ranking->items[i];
        const cadre_archetype archetype = cdr_subject_member(request, subject, item->member);
        const uint32_t slot = cadre_unstable_locate(world, archetype, item->weak);
        rows = cdr_json_push(rows,
            slot != 0 ? row_json(world, (cadre_entity){archetype, slot}, page)
                      : json_pack("{s:o, s:i, s:{}}", "entity",
                            cdr_entity_name(cadre_unstable_name(world, archetype), item->weak),
                            "slot", 0, "values"));
    }
    return cdr_json_with(cdr_page_reply(page, ranking->count, "rows", rows), "stale",
        json_boolean(ranking->stale));
}

json_t *cdr_answer_rows(cdr_request *request)
{
    const char *query = NULL, *sort = NULL;
    bool descending = false, fresh = false;
    cdr_window page;
    cadre_archetype subject;
    if (!cdr_take_text(request, "query", true, &query) ||
        !cdr_take_text(request, "sort", false, &sort) ||
        !cdr_take_flag(request, "descending", &descending) ||
        !cdr_take_flag(request, "fresh", &fresh) || !cdr_take_window(request, &page) ||
        !cdr_query_subject(request, query, &subject))
        return NULL;
    if (!sort)
        return page_by_slot(request, query, subject, &page);
    cdr_ranking ranking;
    return cdr_rank(request, query, sort, descending, fresh, &ranking)
               ? page_by_rank(request, subject, &ranking, &page)
               : NULL;
}
