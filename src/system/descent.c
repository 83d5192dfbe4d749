#include "system/descent.h"

#include "system/chunks.h"

/* Moving an entity in the list costs about as much as listing this many anew. */
#define DESCENT_PATCH_COST 8U

/* Fewer consecutive slots are not worth a call of their own. */
#define DESCENT_SHORTEST_RUN 32U

/* How many changes ahead the forest is fetched. */
#define DESCENT_AHEAD 8U

/* The most entities of a circle that a message names. */
#define DESCENT_PATH_SHOWN 8U

static void descent_free_scratch(cdr_descent *descent)
{
    cdr_levels_free_scratch(&descent->levels);
    CDR_ARRAY_FREE(descent->levels.allocator, &descent->forest.moved);
    CDR_ARRAY_FREE(descent->levels.allocator, &descent->changed);
}

void cdr_descent_clear(cdr_descent *descent)
{
    const cadre_allocator *const allocator = descent->levels.allocator;
    for (uint32_t i = 0; i < descent->levels.member_count; i++) {
        cdr_targets_free(&descent->members[i].parents);
        descent->members[i].seen_revision = 0;
    }
    CDR_DELETE(allocator, descent->listed, descent->forest.count / 64);
    CDR_DELETE(allocator, descent->wanted, descent->forest.count / 64);
    descent->listed = descent->wanted = NULL;
    descent_free_scratch(descent);
    cdr_forest_free(&descent->forest, allocator);
    cdr_levels_free(&descent->levels);
    CDR_ARRAY_FREE(allocator, &descent->calls);
    CDR_ARRAY_FREE(allocator, &descent->chunks);
}

/* Numbers the nodes anew if a table has grown or was replaced. Tables grow by doubling, so this
 * costs a constant for each entity that was created. */
static bool descent_fit(cdr_descent *descent)
{
    cdr_levels *const levels = &descent->levels;
    bool stands = true;
    for (uint32_t i = 0; i < levels->member_count; i++)
        stands = stands && !cdr_targets_are_void(&descent->members[i].parents);
    if (stands)
        return true;
    cdr_descent_clear(descent);
    uint64_t count = 0;
    for (uint32_t i = 0; i < levels->member_count; i++) {
        count += descent->members[i].parents.table->capacity;
        levels->bases[i + 1] = (uint32_t)count;
    }
    if (count >= CDR_FOREST_CIRCLED ||
        !cdr_forest_start(&descent->forest, levels->allocator, (uint32_t)count))
        return false;
    descent->listed = CDR_NEW(levels->allocator, uint64_t, (size_t)count / 64);
    descent->wanted = CDR_NEW(levels->allocator, uint64_t, (size_t)count / 64);
    return descent->listed && descent->wanted;
}

static uint32_t descent_parent(const cdr_descent *descent, uint32_t member, uint32_t slot)
{
    const cdr_targets *const parents = &descent->members[member].parents;
    /* Null has member 0, and so is node 0. */
    return descent->levels.bases[cdr_targets_member(parents, slot)] + parents->slots[slot];
}

/* Tells the forest of the changed slots from number `first` on, and turns them into nodes. */
static void descent_reparent(cdr_descent *descent, uint32_t member, uint32_t first)
{
    uint32_t *const slots = descent->changed.items;
    const uint32_t base = descent->levels.bases[member], last = descent->changed.count - 1;
    for (uint32_t i = first; i < descent->changed.count; i++) {
        const uint32_t later = slots[CDR_MIN(i + 2 * DESCENT_AHEAD, last)];
        const uint32_t soon = slots[CDR_MIN(i + DESCENT_AHEAD, last)];
        cdr_forest_expect(&descent->forest, base + later, descent_parent(descent, member, later));
        cdr_forest_expect_neighbours(&descent->forest, base + soon,
            descent_parent(descent, member, soon));
        cdr_forest_set_parent(&descent->forest, base + slots[i],
            descent_parent(descent, member, slots[i]));
        slots[i] += base;
    }
}

/* Leaves the nodes whose depths may have changed in the forest's `moved`. */
static bool descent_follow_parents(cdr_descent *descent)
{
    cdr_slot_array *const changed = &descent->changed;
    changed->count = 0;
    for (uint32_t member = 0; member < descent->levels.member_count; member++) {
        const uint32_t first = changed->count;
        if (!cdr_targets_refresh(&descent->members[member].parents, changed))
            return false;
        descent_reparent(descent, member, first);
    }
    return cdr_forest_settle(&descent->forest, descent->levels.allocator, changed);
}

static bool descent_is_rematched(const cdr_descent *descent)
{
    for (uint32_t i = 0; i < descent->levels.member_count; i++) {
        const cdr_descent_member *const member = &descent->members[i];
        if (member->matches && *member->revision != member->seen_revision)
            return true;
    }
    return false;
}

/* Fills `wanted` with the matches, and returns how many nodes have come or gone. */
static uint32_t descent_want_matches(cdr_descent *descent)
{
    const uint32_t words = descent->forest.count / 64;
    memset(descent->wanted, 0, words * sizeof *descent->wanted);
    for (uint32_t i = 0; i < descent->levels.member_count; i++) {
        const cdr_matches *const matches = descent->members[i].matches;
        uint64_t *const bits = descent->wanted + descent->levels.bases[i] / 64;
        if (!matches)
            continue;
        descent->members[i].seen_revision = *descent->members[i].revision;
        for (uint32_t j = 0; !matches->runs && j < matches->count; j++)
            cdr_bits_set(bits, matches->slots[j]);
        for (uint32_t j = 0; matches->runs && j < matches->run_count; j++) {
            const cdr_run run = matches->runs[j];
            cdr_bits_fill(bits, run.first, run.first + run.count);
        }
    }
    uint32_t count = 0;
    for (uint32_t word = 0; word < words; word++) {
        if (descent->wanted[word] != descent->listed[word])
            count += cdr_count_bits(descent->wanted[word] ^ descent->listed[word]);
    }
    return count;
}

static void descent_append_node(const cdr_descent *descent, uint32_t node, cadre_error *error)
{
    const uint32_t member = cdr_levels_member(&descent->levels, node);
    cdr_error_append(error, "%s %u", descent->members[member].parents.table->model->name,
        node - descent->levels.bases[member]);
}

static cadre_status descent_refuse_circle(const cdr_descent *descent, uint32_t below,
    cadre_error *error)
{
    const uint32_t start = cdr_forest_circle(&descent->forest, below);
    const cdr_targets *const parents =
        &descent->members[cdr_levels_member(&descent->levels, start)].parents;
    cdr_error_set(error, CADRE_ERROR_CYCLE,
        "it cannot visit parents first, for '%s%s%s' makes the circle ",
        parents->holder->model->desc.name, parents->link->path[0] ? "." : "", parents->link->path);
    uint32_t length = 0, node = start;
    do {
        if (++length <= DESCENT_PATH_SHOWN) {
            descent_append_node(descent, node, error);
            cdr_error_append(error, " -> ");
        }
        node = descent->forest.nodes[node].parent;
    } while (node != start);
    if (length > DESCENT_PATH_SHOWN)
        cdr_error_append(error, "(%u more) -> ", length - DESCENT_PATH_SHOWN);
    descent_append_node(descent, start, error);
    return CADRE_ERROR_CYCLE;
}

static cadre_status descent_check_circles(const cdr_descent *descent, const uint64_t *wanted,
    cadre_error *error)
{
    for (uint32_t node = 1; descent->forest.circled && node < descent->forest.count; node++) {
        if (descent->forest.depths[node] == CDR_FOREST_CIRCLED && cdr_bits_test(wanted, node))
            return descent_refuse_circle(descent, node, error);
    }
    return CADRE_OK;
}

/* Fills the keys of a patch, for which there is room. `wanted` may be `listed` itself. */
static void descent_list_keys(cdr_descent *descent, const uint64_t *wanted)
{
    const cdr_forest *const forest = &descent->forest;
    uint64_t *const listed = descent->listed, *const keys = descent->levels.keys.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < forest->moved.count; i++) {
        const cdr_forest_move move = forest->moved.items[i];
        if (!cdr_bits_test(listed, move.node) || forest->depths[move.node] == move.old_depth)
            continue;
        keys[count++] = cdr_level_key(move.old_depth, move.node);
        if (cdr_bits_test(wanted, move.node))
            keys[count++] = cdr_level_key(forest->depths[move.node], move.node);
        else
            cdr_bits_clear(listed, move.node);
    }
    for (uint32_t word = 0; wanted != listed && word < forest->count / 64; word++) {
        for (uint64_t bits = wanted[word] ^ listed[word]; bits != 0; bits &= bits - 1) {
            const uint32_t node = word * 64 + cdr_lowest_bit(bits);
            keys[count++] = cdr_level_key(forest->depths[node], node);
        }
    }
    descent->levels.keys.count = count;
}

static bool descent_begin_chunk(cdr_descent *descent)
{
    const cdr_descent_chunk chunk = {
        descent->calls.count, descent->calls.count, descent->chunks.count + 1, 0};
    return CDR_PUSH(descent->levels.allocator, &descent->chunks, chunk);
}

/* Gives a stretch of one part to the last chunk. */
static bool descent_add_call(cdr_descent *descent, uint32_t member, uint32_t start, uint32_t count)
{
    const uint32_t *const slots = descent->levels.slots.items + start;
    const bool run = count >= DESCENT_SHORTEST_RUN && slots[count - 1] - slots[0] == count - 1;
    cdr_descent_chunk *const chunk = &descent->chunks.items[descent->chunks.count - 1];
    chunk->stage_rows += count;
    if (!run && chunk->end_call != chunk->first_call) {
        cdr_descent_call *const last = &descent->calls.items[chunk->end_call - 1];
        if (!last->run && last->member == member) {
            last->count += count;
            return true;
        }
    }
    chunk->end_call++;
    return CDR_PUSH(descent->levels.allocator, &descent->calls,
        ((cdr_descent_call){member, start, count, run}));
}

/* Makes a stage of the parts of one level, with `rows` entities to a chunk. */
static bool descent_cut_level(cdr_descent *descent, const cdr_level_part *part, uint32_t width,
    uint32_t rows)
{
    const uint32_t first_chunk = descent->chunks.count;
    for (uint32_t at = part->start, end = at + width, room = 0; at < end;) {
        if (room == 0 && !descent_begin_chunk(descent))
            return false;
        room = room == 0 ? rows : room;
        part += at == part->start + part->count;
        const uint32_t count = CDR_MIN(room, part->start + part->count - at);
        if (!descent_add_call(descent, part->member, at, count))
            return false;
        at += count;
        room -= count;
    }
    for (uint32_t i = first_chunk; i < descent->chunks.count; i++) {
        descent->chunks.items[i].stage_end = descent->chunks.count;
        descent->chunks.items[i].stage_rows = width;
    }
    return true;
}

/* Adds to the last call, if that is a list, the levels from part `first` on that are one short part
 * each. A chain has a level for each entity, and must not pay the general way for them. Returns the
 * first part that is left. */
static uint32_t descent_extend_call(cdr_descent *descent, uint32_t first)
{
    const cdr_level_part *const parts = descent->levels.parts.items;
    cdr_descent_call *const call = &descent->calls.items[descent->calls.count - 1];
    const uint32_t most = CDR_MIN(cdr_chunk_rows(descent->grain, 0), DESCENT_SHORTEST_RUN - 1);
    const uint32_t count = call->run ? 0 : descent->levels.parts.count, member = call->member;
    uint32_t end = first;
    while (end + 1 < count && parts[end].count <= most && parts[end].member == member &&
           parts[end].depth != parts[end + 1].depth)
        end++;
    const uint32_t rows = end != first ? parts[end].start - parts[first].start : 0;
    call->count += rows;
    descent->chunks.items[descent->chunks.count - 1].stage_rows += rows;
    return end;
}

static bool descent_cut(cdr_descent *descent)
{
    const cdr_level_part *const parts = descent->levels.parts.items;
    const uint32_t count = descent->levels.parts.count;
    descent->calls.count = descent->chunks.count = 0;
    bool after_narrow = false;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        uint32_t width = 0;
        for (; end < count && parts[end].depth == parts[first].depth; end++)
            width += parts[end].count;
        const uint32_t rows = cdr_chunk_rows(descent->grain, width);
        const bool narrow = width <= rows;
        if (narrow ? !after_narrow && !descent_begin_chunk(descent)
                   : !descent_cut_level(descent, &parts[first], width, rows))
            return false;
        for (uint32_t i = first; narrow && i < end; i++) {
            if (!descent_add_call(descent, parts[i].member, parts[i].start, parts[i].count))
                return false;
        }
        after_narrow = narrow;
        end = narrow ? descent_extend_call(descent, end) : end;
    }
    return true;
}

/* Makes the list that of the `wanted` nodes, in the cheaper way. At most `edits` are needed. */
static bool descent_relist(cdr_descent *descent, const uint64_t *wanted, uint64_t edits)
{
    cdr_levels *const levels = &descent->levels;
    uint32_t count = 0;
    for (uint32_t i = 0; i < levels->member_count; i++)
        count += descent->members[i].matches ? descent->members[i].matches->count : 0;
    cdr_slack_note(&descent->slack, cdr_levels_scratch_bytes(levels));
    if (edits > ((uint64_t)count + descent->forest.deepest) / DESCENT_PATCH_COST)
        return cdr_levels_list(levels, &descent->forest, wanted, count) && descent_cut(descent);
    if (!CDR_RESERVE(levels->allocator, &levels->keys, edits))
        return false;
    descent_list_keys(descent, wanted);
    return levels->keys.count == 0 ||
           (cdr_levels_patch(levels, descent->kernels) && descent_cut(descent));
}

static cadre_status descent_follow(cdr_descent *descent, cadre_error *error)
{
    if (!descent_fit(descent) || !descent_follow_parents(descent))
        return CDR_NO_MEMORY(error, "ordering a hierarchy");
    const uint32_t moved = descent->forest.moved.count;
    const uint32_t rematched = descent_is_rematched(descent) ? descent_want_matches(descent) : 0;
    cdr_slack_note(&descent->slack,
        moved * sizeof(cdr_forest_move) + descent->changed.count * sizeof(uint32_t));
    if (moved == 0 && rematched == 0)
        return CADRE_OK;
    uint64_t *const wanted = rematched != 0 ? descent->wanted : descent->listed;
    CDR_TRY(descent_check_circles(descent, wanted, error));
    if (!descent_relist(descent, wanted, 2 * (uint64_t)moved + rematched))
        return CDR_NO_MEMORY(error, "ordering a hierarchy");
    if (rematched != 0) {
        descent->wanted = descent->listed;
        descent->listed = wanted;
    }
    return CADRE_OK;
}

cadre_status cdr_descent_update(cdr_descent *descent, cadre_error *error)
{
    const cadre_status status = descent_follow(descent, error);
    if (status != CADRE_OK)
        cdr_descent_clear(descent);
    return status;
}

void cdr_descent_relax(cdr_descent *descent)
{
    if (cdr_slack_is_due(&descent->slack,
            cdr_levels_scratch_bytes(&descent->levels) +
                descent->forest.moved.capacity * sizeof(cdr_forest_move) +
                descent->changed.capacity * sizeof(uint32_t)))
        descent_free_scratch(descent);
}

bool cdr_descent_is_sound(const cdr_descent *descent)
{
    if (descent->forest.count == 0)
        return true;
    for (uint32_t member = 0; member < descent->levels.member_count; member++) {
        const cdr_targets *const parents = &descent->members[member].parents;
        const cdr_forest_node *const nodes = descent->forest.nodes + descent->levels.bases[member];
        if (!cdr_targets_are_sound(parents))
            return false;
        for (uint32_t slot = 1; slot < parents->capacity; slot++) {
            if (nodes[slot].parent != descent_parent(descent, member, slot))
                return false;
        }
    }
    return cdr_forest_is_sound(&descent->forest) &&
           cdr_levels_are_sound(&descent->levels, &descent->forest, descent->listed);
}
