/* Reducing filters to sources, and combining their presence bits. */
#include "query/matcher.h"

#include "store/component.h"

_Static_assert(CDR_KERNEL_WORDS == CDR_BLOCK_WORDS && CDR_KERNEL_GROUP == CDR_FAN,
    "the kernels work on the store's blocks and groups");

/* What the filters say before any column is read. */
typedef struct matcher_survey {
    bool impossible; /* no entity can match */
    bool needs_any;  /* the ANY filters rule some entities out */
    bool needs_live; /* no filter rules the free slots out */
    bool keeps_deleting;
} matcher_survey;

static matcher_survey matcher_survey_filters(const cdr_filters *filters)
{
    matcher_survey survey = {.needs_live = true};
    bool any_possible = false, any_certain = false;
    for (uint32_t i = 0; i < filters->count; i++) {
        const cdr_filter filter = cdr_filter_unpack(filters->items[i]);
        const cdr_component_model *const model =
            filter.component == CDR_NONE ? NULL
                                         : &filters->store->model->components[filter.component];
        const bool always = model && model->required;
        if (filter.kind == CADRE_TERM_WITHOUT) {
            survey.impossible |= always;
            continue;
        }
        survey.keeps_deleting |= model && model->role == CDR_ROLE_DELETING;
        if (filter.kind == CADRE_TERM_WITH) {
            survey.impossible |= !model;
            /* Freeing clears an optional column, so one that must be present implies the live
             * set. */
            survey.needs_live &= always;
        } else {
            survey.needs_any = true;
            any_possible |= model != NULL;
            any_certain |= always;
        }
    }
    survey.needs_any &= !any_certain;
    survey.impossible |= survey.needs_any && !any_possible;
    survey.needs_live &= !survey.needs_any;
    return survey;
}

cdr_matcher cdr_matcher_make(const cdr_filters *filters, const cdr_kernels *kernels,
    cdr_source *sources)
{
    const cdr_table *const table = &filters->store->tables[filters->archetype];
    const matcher_survey survey = matcher_survey_filters(filters);
    cdr_matcher matcher = {.kernels = kernels, .table = table, .sources = sources};
    if (survey.impossible)
        return matcher;
    if (survey.needs_live)
        sources[matcher.source_count++] = (cdr_source){.column = table->live, .how = CDR_AND};
    for (uint32_t i = 0; i < filters->count; i++) {
        const cdr_filter filter = cdr_filter_unpack(filters->items[i]);
        const bool any = filter.kind == CADRE_TERM_ANY;
        if (filter.component == CDR_NONE || (any && !survey.needs_any))
            continue;
        const cdr_component *const component = &filters->store->components[filter.component];
        /* Its presence is the live set, and the survey has allowed for it. */
        if (component->model->required)
            continue;
        const cdr_combination narrowing = filter.kind == CADRE_TERM_WITH ? CDR_AND : CDR_AND_NOT;
        sources[matcher.source_count++] = (cdr_source){cdr_component_column(component, filter.key),
            component->model->isotope ? component : NULL, filter.key, any ? CDR_OR : narrowing};
        matcher.any_count += any;
    }
    if (!survey.keeps_deleting)
        sources[matcher.source_count++] =
            (cdr_source){.column = table->deleting, .how = CDR_AND_NOT};
    return matcher;
}

/* A sparse column's leaves are whole groups, so its tree is one level short. */
static uint64_t matcher_group_stamp(const cdr_column *column, uint32_t group)
{
    if (!column)
        return 0;
    return column->presence.shift ? column->presence.leaves[group] : column->presence.groups[group];
}

static uint32_t matcher_stamped_blocks(const cdr_matcher *matcher, const cdr_column *column,
    uint32_t group, uint64_t since)
{
    if (matcher_group_stamp(column, group) <= since)
        return 0;
    if (column->presence.shift)
        return UINT32_MAX;
    return matcher->kernels->newer(column->presence.leaves + (size_t)group * CDR_FAN, since);
}

static uint32_t matcher_existing_blocks(const cdr_matcher *matcher, uint32_t group)
{
    const uint32_t left = (matcher->table->capacity >> CDR_BLOCK_SHIFT) - group * CDR_FAN;
    return left >= CDR_FAN ? UINT32_MAX : (UINT32_C(1) << left) - 1;
}

uint32_t cdr_matcher_candidates(const cdr_matcher *matcher, uint32_t group)
{
    uint32_t blocks = matcher->source_count && !matcher->any_count ? UINT32_MAX : 0;
    for (uint32_t i = 0; i < matcher->source_count; i++) {
        const cdr_source *const source = &matcher->sources[i];
        if (source->how == CDR_OR)
            blocks |= matcher_stamped_blocks(matcher, source->column, group, 0);
        else if (source->how == CDR_AND && blocks)
            blocks &= matcher_stamped_blocks(matcher, source->column, group, 0);
    }
    return blocks & matcher_existing_blocks(matcher, group);
}

uint32_t cdr_matcher_changed_groups(const cdr_matcher *matcher, uint32_t region, uint64_t since)
{
    uint32_t groups = 0;
    for (uint32_t i = 0; i < matcher->source_count; i++) {
        const cdr_column *const column = matcher->sources[i].column;
        if (!column || column->presence.latest <= since)
            continue;
        const cdr_stamps *const stamps = &column->presence;
        if ((stamps->shift ? stamps->groups : stamps->regions)[region] > since)
            groups |= matcher->kernels->newer((stamps->shift ? stamps->leaves : stamps->groups) +
                                                  (size_t)region * CDR_FAN,
                since);
    }
    return groups;
}

uint32_t cdr_matcher_changed_blocks(const cdr_matcher *matcher, uint32_t group, uint64_t since)
{
    uint32_t blocks = 0;
    for (uint32_t i = 0; i < matcher->source_count; i++)
        blocks |= matcher_stamped_blocks(matcher, matcher->sources[i].column, group, since);
    return blocks & matcher_existing_blocks(matcher, group);
}

CDR_NOINLINE static uint32_t matcher_combine_sparse(const cdr_matcher *matcher,
    const cdr_sparse *sparse, cdr_combination how, uint32_t group, uint32_t blocks, uint64_t *words)
{
    uint64_t present[CDR_GROUP_WORDS];
    for (uint32_t left = blocks; left; left &= left - 1)
        cdr_sparse_block(sparse, group * CDR_FAN + cdr_lowest_bit(left),
            present + cdr_lowest_block_offset(left));
    return matcher->kernels->combine(how, words, present, blocks);
}

uint32_t cdr_matcher_match(const cdr_matcher *matcher, uint32_t group, uint32_t blocks,
    uint64_t words[CDR_GROUP_WORDS])
{
    bool started = false;
    uint32_t filled = 0;
    for (uint32_t i = 0; i < matcher->source_count; i++) {
        const cdr_column *const column = matcher->sources[i].column;
        cdr_combination how = matcher->sources[i].how;
        /* From here on sources only narrow, so blocks that are empty already need not be read. */
        if (i > 0 && how != CDR_OR) {
            if (!filled)
                return 0;
            blocks = filled;
        }
        /* A group that was never stamped is empty. */
        if (matcher_group_stamp(column, group) == 0) {
            if (how == CDR_AND)
                return 0;
            continue;
        }
        if (!started)
            how = CDR_COPY;
        started = true;
        filled = column->sparse
                     ? matcher_combine_sparse(matcher, column->sparse, how, group, blocks, words)
                     : matcher->kernels->combine(how, words,
                           column->head.present + (size_t)group * CDR_GROUP_WORDS, blocks);
    }
    return filled;
}

bool cdr_matcher_intersection(const cdr_matcher *matcher, uint32_t group, cdr_intersection *sets)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < matcher->source_count; i++) {
        const cdr_source *const source = &matcher->sources[i];
        const bool empty = matcher_group_stamp(source->column, group) == 0;
        if (empty && source->how == CDR_AND_NOT)
            continue;
        if (empty || source->how == CDR_OR || source->column->sparse || count == CDR_INTERSECTED)
            return false;
        sets->words[count] = source->column->head.present + (size_t)group * CDR_GROUP_WORDS;
        sets->flips[count++] = source->how == CDR_AND ? 0 : UINT64_MAX;
    }
    /* A set may come twice. */
    for (uint32_t i = count; count != 0 && i < CDR_INTERSECTED; i++) {
        sets->words[i] = sets->words[0];
        sets->flips[i] = 0;
    }
    return count != 0;
}

bool cdr_matcher_test(const cdr_matcher *matcher, uint32_t slot)
{
    bool any = matcher->source_count && !matcher->any_count;
    for (uint32_t i = 0; i < matcher->source_count; i++) {
        const cdr_source *const source = &matcher->sources[i];
        const cdr_column *const column =
            source->isotope ? cdr_isotope_find(source->isotope, source->key) : source->column;
        const bool has = column && cdr_column_has(column, slot);
        if (source->how == CDR_OR)
            any |= has;
        else if (has != (source->how == CDR_AND))
            return false;
    }
    return any;
}

void cdr_expand_exactly(const cdr_kernels *kernels, const uint64_t *words, uint32_t count,
    uint32_t block, uint32_t *slots, uint32_t at, uint32_t capacity)
{
    if (at >= capacity)
        return;
    uint32_t expanded[CDR_BLOCK_SLOTS + CDR_EXPAND_SLACK];
    kernels->expand(words, count, block << CDR_BLOCK_SHIFT, expanded);
    memcpy(slots + at, expanded, CDR_MIN(count, capacity - at) * sizeof *slots);
}

uint32_t cdr_matcher_scan(const cdr_matcher *matcher, uint32_t *slots, uint32_t capacity)
{
    uint64_t words[CDR_GROUP_WORDS];
    uint32_t total = 0;
    const uint32_t groups = cdr_matcher_groups(matcher);
    for (uint32_t group = 0; group < groups; group++) {
        uint32_t blocks = cdr_matcher_candidates(matcher, group);
        if (blocks)
            blocks = cdr_matcher_match(matcher, group, blocks, words);
        for (; blocks; blocks &= blocks - 1) {
            const uint64_t *const bits = words + cdr_lowest_block_offset(blocks);
            const uint32_t count = matcher->kernels->census(bits).bits;
            cdr_expand_exactly(matcher->kernels, bits, count,
                group * CDR_FAN + cdr_lowest_bit(blocks), slots, total, capacity);
            total += count;
        }
    }
    return total;
}
