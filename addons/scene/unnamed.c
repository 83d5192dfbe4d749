/* Matching entities that have no names, much as a diff matches lines: by id, then those whose text
 * is the same, and then those that were edited, first by their place and last by their likeness. */
#include "handle.h"

/* An edited entity is compared with this many others at least, and more while there are few. */
#define FEWEST_TRIED 32U
#define TRIED_IN_ALL 65536U

typedef struct item {
    uint64_t hash;
    cadre_id id;
    const scene_node *node;
    uint32_t entity, archetype;
    uint32_t mate;       /* in the other list, or SCENE_NONE */
    uint32_t next_alike; /* the next item with the same key */
} item;

typedef struct span {
    item *items;
    uint32_t first, end;
} span;

cadre_id scene_given_id(const scene_plan *plan, uint32_t entity, cadre_component *component)
{
    const scene_entity *const of = scene_entity_at(plan, entity);
    for (uint32_t i = 0; i < of->row_count; i++) {
        const cadre_unstable_row *const row = scene_row_at(plan, of->first_row + i);
        if (scene_row_component(plan, row)->desc->kind == CADRE_COMPONENT_ID) {
            *component = scene_row_component(plan, row)->handle;
            return *(const cadre_id *)row->value;
        }
    }
    return 0;
}

/* The order of a mapping's keys does not count. */
static uint64_t hash_node(const scene_node *node, uint64_t seed)
{
    if (node->kind == SCENE_SCALAR)
        return scene_hash(seed, node->text, node->count);
    uint64_t hash = node->kind;
    for (uint32_t i = 0; i < node->count; i++) {
        hash = node->kind == SCENE_LIST
                   ? hash_node(&node->items[i], hash)
                   : hash + hash_node(scene_value_at(node, i), hash_node(scene_key_at(node, i), 0));
    }
    return scene_hash(seed, &hash, sizeof hash);
}

/* How many more of the first node's scalars the second has in the same place than it lacks. */
static int64_t likeness(const scene_node *a, const scene_node *b)
{
    if (!b || a->kind != b->kind)
        return -1;
    if (a->kind == SCENE_SCALAR)
        return scene_is(a, b->text) ? 1 : -1;
    int64_t sum = 0;
    for (uint32_t i = 0; i < a->count && i < 64; i++) {
        if (a->kind == SCENE_LIST)
            sum += likeness(&a->items[i], i < b->count ? &b->items[i] : NULL);
        else if (b->count <= 256)
            sum += likeness(scene_value_at(a, i), scene_member(b, scene_key_at(a, i)->text));
    }
    return sum;
}

static bool list_items(const scene_plan *plan, scene_plan *owner, span *list)
{
    *list = (span){scene_zeroed(owner, (size_t)plan->root_count * sizeof(item), 8), 0, 0};
    for (uint32_t i = scene_prefab_count(plan); list->items && i < plan->root_count; i++) {
        const scene_entity *const entity = scene_entity_at(plan, i);
        cadre_component component;
        if (!entity->key)
            list->items[list->end++] =
                (item){hash_node(entity->node, 0), scene_given_id(plan, i, &component),
                    entity->node, i, scene_state_at(plan, i)->archetype, SCENE_NONE, SCENE_NONE};
    }
    return list->items != NULL;
}

static bool may_pair(const item *a, const item *b)
{
    return a->mate == SCENE_NONE && b->mate == SCENE_NONE && a->archetype == b->archetype;
}

static void pair(span a, uint32_t in_a, span b, uint32_t in_b)
{
    a.items[in_a].mate = in_b;
    b.items[in_b].mate = in_a;
}

static bool pair_if_same(span a, uint32_t in_a, span b, uint32_t in_b)
{
    const bool same = a.items[in_a].hash == b.items[in_b].hash;
    if (same && may_pair(&a.items[in_a], &b.items[in_b]))
        pair(a, in_a, b, in_b);
    return same;
}

/* Many entities may be written alike, and then only their places tell them apart. */
static void pair_in_place(span old, span fresh)
{
    while (old.first < old.end && fresh.first < fresh.end &&
           pair_if_same(old, old.first, fresh, fresh.first)) {
        old.first++;
        fresh.first++;
    }
    while (old.first < old.end && fresh.first < fresh.end &&
           pair_if_same(old, old.end - 1, fresh, fresh.end - 1)) {
        old.end--;
        fresh.end--;
    }
    for (uint32_t i = old.first; old.end == fresh.end && i < old.end; i++)
        pair_if_same(old, i, fresh, i);
}

/* Pairs those with one id or, without `by_id`, one text, in their order. */
static bool pair_by_key(scene_plan *plan, span old, span fresh, bool by_id)
{
    scene_table firsts = {.allocator = plan->allocator};
    for (uint32_t i = old.end; i-- > 0;) {
        item *const at = &old.items[i];
        if (at->mate != SCENE_NONE || (by_id && at->id == 0))
            continue;
        scene_entry *const entry = scene_table_put(&firsts, at->archetype,
            (const char *)(by_id ? &at->id : &at->hash), sizeof(uint64_t));
        if (!entry) {
            scene_table_free(&firsts);
            return scene_starve(plan->errors);
        }
        at->next_alike = entry->value;
        entry->value = i;
    }
    for (uint32_t i = 0; i < fresh.end; i++) {
        const item *const at = &fresh.items[i];
        const char *const key = (const char *)(by_id ? &at->id : &at->hash);
        const uint32_t first = at->mate == SCENE_NONE
                                   ? scene_table_get(&firsts, at->archetype, key, sizeof(uint64_t))
                                   : SCENE_NONE;
        if (first == SCENE_NONE)
            continue;
        pair(old, first, fresh, i);
        scene_table_put(&firsts, at->archetype, key, sizeof(uint64_t))->value =
            old.items[first].next_alike;
    }
    scene_table_free(&firsts);
    return true;
}

/* Chains a span's single items through `next_alike`, and returns how many they are. */
static uint32_t chain_singles(span list, uint32_t *head)
{
    uint32_t count = 0;
    *head = SCENE_NONE;
    for (uint32_t i = list.end; i-- > list.first;) {
        if (list.items[i].mate != SCENE_NONE)
            continue;
        list.items[i].next_alike = *head;
        *head = i;
        count++;
    }
    return count;
}

/* Each single item of the side that has fewer takes the likest of the other, if above `floor`. */
static void pair_by_likeness(span few, span many, int64_t floor)
{
    uint32_t first, head;
    const uint32_t count = chain_singles(few, &first);
    if (count > chain_singles(many, &head)) {
        pair_by_likeness(many, few, floor);
        return;
    }
    for (uint32_t i = first; i != SCENE_NONE; i = few.items[i].next_alike) {
        uint32_t *best = NULL, tries = FEWEST_TRIED + TRIED_IN_ALL / count;
        int64_t most = floor;
        for (uint32_t *link = &head; *link != SCENE_NONE && tries-- > 0;
             link = &many.items[*link].next_alike) {
            const item *const a = &few.items[i], *const b = &many.items[*link];
            const int64_t score =
                may_pair(a, b) ? likeness(a->node, b->node) + likeness(b->node, a->node) : floor;
            best = score > most ? link : best;
            most = score > most ? score : most;
        }
        if (best) {
            pair(few, i, many, *best);
            *best = many.items[*best].next_alike;
        }
    }
}

/* A run of new items that follows a pair stands in for the run of old ones that does. */
static void pair_in_gaps(span old, span fresh)
{
    for (uint32_t i = 0; i < fresh.end; i++) {
        span now = {fresh.items, i, i};
        while (now.end < fresh.end && fresh.items[now.end].mate == SCENE_NONE)
            now.end++;
        if (now.end == i)
            continue;
        const uint32_t start = i != 0 ? fresh.items[i - 1].mate + 1 : 0;
        span then = {old.items, start, start};
        while (then.end < old.end && old.items[then.end].mate == SCENE_NONE)
            then.end++;
        /* If all of a long run was edited, it was by a tool that kept the order. */
        const uint32_t length = now.end - now.first;
        for (uint32_t j = 0; length == then.end - start && length > FEWEST_TRIED && j < length;
             j++) {
            if (may_pair(&old.items[start + j], &fresh.items[i + j]))
                pair(old, start + j, fresh, i + j);
        }
        pair_by_likeness(then, now, INT64_MIN);
        i = now.end;
    }
}

bool scene_match_unnamed(const scene_plan *last, scene_plan *next, uint32_t *twins)
{
    span old, fresh;
    if (!list_items(last, next, &old) || !list_items(next, next, &fresh) ||
        !pair_by_key(next, old, fresh, true))
        return false;
    pair_in_place(old, fresh);
    if (!pair_by_key(next, old, fresh, false))
        return false;
    pair_in_gaps(old, fresh);
    pair_by_likeness(old, fresh, 2);
    for (uint32_t i = 0; i < fresh.end; i++) {
        if (fresh.items[i].mate != SCENE_NONE)
            twins[fresh.items[i].entity] = old.items[fresh.items[i].mate].entity;
    }
    return true;
}
