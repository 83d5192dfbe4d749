#include "system/bind.h"

#include "base/hasher.h"
#include "base/sorted.h"
#include "index/value_index.h"
#include "schema/spaces.h"
#include "schema/via.h"
#include "store/component.h"
#include "system/descent.h"
#include "system/dice.h"
#include "system/members.h"
#include "system/shuffled.h"

typedef struct bind_job {
    cdr_bound *bound;
    const cdr_system_model *system;
    /* Those of the archetype that is being visited: the system's own, or one member's. */
    cdr_chunks *chunks;
    const cdr_term_model *terms;
    void **args;
    cdr_store *store;
    cdr_queries *queries;
    cdr_arena *arena;
    cadre_allocator in_arena; /* for the arrays that binding fills, which then need no freeing */
    CDR_ARRAY(cdr_view *) views;
    cdr_via
        *reaches; /* by term: the far side of one that follows a reference, which members share */
    cadre_error *error;
    cdr_spaces *spaces;
    cdr_value_indexes *indexes;
} bind_job;

#define BIND_NO_MEMORY(job) CDR_NO_MEMORY((job)->error, "binding a system")

/* These give a status. */
#define BIND_PUSH(job, array, value) \
    (CDR_PUSH(&(job)->in_arena, array, value) ? CADRE_OK : BIND_NO_MEMORY(job))
#define BIND_NEW(job, pointer, T, count) \
    (((pointer) = CDR_ARENA_NEW((job)->arena, T, count)) != NULL ? CADRE_OK : BIND_NO_MEMORY(job))

static void *bind_allocate(void *arena, size_t size, size_t alignment)
{
    return cdr_arena_allocate(arena, size, alignment);
}

static void bind_abandon(void *arena, void *block, size_t size, size_t alignment)
{
    (void)arena, (void)block, (void)size, (void)alignment;
}

static const cadre_impl_column bind_lacking = {.lacking = true};

static cdr_component *bind_component(const bind_job *job, const cdr_term_model *term)
{
    return &job->store->components[term->component];
}

/* The column of a term's component, or of one key of its isotope, which is made and pinned. */
static cadre_status bind_column(bind_job *job, const cdr_term_model *term, uint32_t key,
    cdr_column **column)
{
    cdr_component *const component = bind_component(job, term);
    *column = component->column;
    if (*column)
        return CADRE_OK;
    /* Observers are bound last, so the key is there if another system was given it. */
    if (job->system->options->observer && component->model->required &&
        !cdr_isotope_find(component, key))
        return CDR_FAIL(job->error, CADRE_ERROR_SCHEMA,
            "system '%s': an observer would add key %u of %s.%s to the state; look it up without "
            "keys, or give it to another system too",
            job->system->name, key, component->table->model->name, component->model->desc.name);
    CDR_TRY(cdr_isotope_ensure(component, key, column, job->error));
    CDR_TRY(BIND_PUSH(job, &job->bound->pins, *column));
    (*column)->pins++;
    (*column)->reserved |= !job->system->options->observer;
    return CADRE_OK;
}

/* Notes that the system may change what a table's entities own. */
static cadre_status bind_estate(bind_job *job, const cdr_table *table)
{
    cdr_writes *const writes = &job->bound->writes;
    for (uint32_t i = 0; i < writes->estates.count; i++) {
        if (writes->estates.items[i] == table->estate)
            return CADRE_OK;
    }
    return BIND_PUSH(job, &writes->estates, table->estate);
}

static cadre_status bind_written(bind_job *job, cdr_written written)
{
    if (written.component->model->links.owns)
        CDR_TRY(bind_estate(job, written.component->table));
    return BIND_PUSH(job, &job->bound->writes.columns, written);
}

/* Makes the logs fit for values of a type; NULL is a tag's. */
static void bind_logged(cdr_commands *commands, const cdr_type *type)
{
    if (type)
        commands->alignment = CDR_MAX(commands->alignment, type->desc.alignment);
}

static cadre_status bind_row(bind_job *job, const cdr_term_model *term, uint32_t position)
{
    cdr_own_row own = {.term = position, .size = bind_component(job, term)->model->type->desc.size};
    CDR_TRY(bind_column(job, term, term->key, &own.column));
    CDR_TRY(BIND_PUSH(job, &job->chunks->own_rows, own));
    const cdr_written written = {
        bind_component(job, term), own.column, .own_rows = &job->chunks->matches};
    return term->kind->writes ? bind_written(job, written) : CADRE_OK;
}

/* A view that reaches no column yet. */
static cadre_status bind_new_view(bind_job *job, const cdr_term_model *term, cdr_view **view)
{
    CDR_TRY(BIND_NEW(job, *view, cdr_view, 1));
    **view = (cdr_view){.base.column = &cdr_unreadable_column,
        .component = term->component != CDR_NONE ? bind_component(job, term) : NULL,
        .table = &job->store->tables[term->archetype],
        .link = term->link,
        .target_member = term->target_member};
    if (term->component == CDR_NONE && term->shared != CDR_NONE) {
        (*view)->base.column = &bind_lacking;
        (*view)->lacked = &job->store->model->shared[term->shared].desc;
        return CADRE_OK;
    }
    /* Nothing that the system writes shows in a view of the start, so that overlaps nothing. */
    return term->kind->at_start ? BIND_PUSH(job, &job->bound->at_start, *view)
                                : BIND_PUSH(job, &job->views, *view);
}

/* Gives a view of an isotope the system's keys. Without any it reaches them all. */
static cadre_status bind_view_keys(bind_job *job, const cdr_term_model *term, cdr_view *view)
{
    const cadre_system_options *const options = job->system->options;
    cdr_written written = {.component = view->component};
    if (options->key_count == 0)
        return view->edits ? bind_written(job, written) : CADRE_OK;
    uint32_t *keys;
    cdr_column **columns;
    CDR_TRY(BIND_NEW(job, keys, uint32_t, options->key_count));
    CDR_TRY(BIND_NEW(job, columns, cdr_column *, options->key_count));
    memcpy(keys, options->keys, options->key_count * sizeof *keys);
    cdr_sort_numbers(keys, options->key_count);
    view->keys = keys;
    view->columns = columns;
    view->key_count = cdr_sorted_unique(keys, options->key_count);
    for (uint32_t i = 0; i < view->key_count; i++) {
        CDR_TRY(bind_column(job, term, keys[i], &columns[i]));
        written.column = columns[i];
        if (view->edits)
            CDR_TRY(bind_written(job, written));
    }
    return CADRE_OK;
}

/* An own-row term reaches the visited entity or, if it is nested, the `matches` of its query. */
static cadre_status bind_view(bind_job *job, const cdr_term_model *term, const cadre_slots *matches,
    cdr_view **result)
{
    const bool own_row = term->kind->subject == CDR_ON_OWN_ROW && !matches;
    CDR_TRY(bind_new_view(job, term, result));
    cdr_view *const view = *result;
    view->edits = term->kind->writes && !own_row;
    view->inserts = term->kind->writes & CDR_PRESENCE;
    if (view->lacked)
        return CADRE_OK;
    const cdr_component_model *const model = view->component->model;
    if (view->edits)
        job->bound->splits = false;
    /* Adding such a value borrows the end of the log to make it in. */
    if (view->inserts && model->links.count != 0)
        bind_logged(&job->bound->commands, model->type);
    if (model->isotope && term->kind->all_keys)
        return bind_view_keys(job, term, view);

    CDR_TRY(bind_column(job, term, term->key, &view->column));
    view->base.column = &view->column->head;
    view->keys = &view->column->key;
    view->columns = &view->column;
    view->key_count = 1;
    cdr_written written = {view->component, view->column, own_row ? &job->chunks->matches : NULL,
        .direct = view->edits, .matches = matches};
    if (view->edits && !matches) {
        CDR_TRY(BIND_NEW(job, written.journal, cdr_journal, 1));
        written.journal->view = view;
    }
    return term->kind->writes ? bind_written(job, written) : CADRE_OK;
}

/* The columns that a term reaches through a reference. Each counts as a view, so that overlaps are
 * found, but for a parent's: its row is done with before any child's is begun. */
static cadre_status bind_reach(bind_job *job, const cdr_term_model *term, cdr_via *via)
{
    const cadre_impl_column **heads;
    const cdr_term_model *const members = cdr_term_members(term->terms, &via->member_count);
    CDR_TRY(BIND_NEW(job, heads, const cadre_impl_column *, via->member_count));
    CDR_TRY(BIND_NEW(job, via->components, cdr_component *, via->member_count));
    CDR_TRY(BIND_NEW(job, via->columns, cdr_column *, via->member_count));
    via->base.impl_columns = heads;
    via->narrows = !term->kind->descends;
    via->writes = members->kind->writes != 0;
    for (uint32_t i = 0; i < via->member_count; i++) {
        cdr_view *view;
        heads[i] = &bind_lacking;
        if (members[i].component == CDR_NONE)
            continue;
        via->components[i] = bind_component(job, &members[i]);
        CDR_TRY(bind_column(job, &members[i], members[i].key, &via->columns[i]));
        heads[i] = &via->columns[i]->head;
        if (!via->narrows)
            continue;
        CDR_TRY(bind_new_view(job, &members[i], &view));
        view->keys = &via->columns[i]->key;
        view->columns = &via->columns[i];
        view->key_count = 1;
        view->edits = via->writes;
        if (via->writes)
            CDR_TRY(bind_written(job, (cdr_written){view->component, .column = via->columns[i]}));
    }
    return CADRE_OK;
}

/* Fills the copy of the reference that a term follows in one archetype. */
static cadre_status bind_targets(bind_job *job, const cdr_term_model *term, cdr_targets *targets)
{
    *targets = (cdr_targets){
        &job->store->tables[term->archetype], .many = term->terms->family != CDR_NONE};
    if (term->component == CDR_NONE)
        return CADRE_OK;
    uint32_t *places;
    targets->holder = bind_component(job, term);
    targets->link = &targets->holder->model->links.items[term->link];
    CDR_TRY(BIND_NEW(job, places, uint32_t, cdr_link_span(targets->link)));
    targets->places = places;
    targets->in_place = targets->many && cdr_link_is_pair(targets->link);
    for (uint32_t i = 0; i < cdr_link_span(targets->link); i++) {
        places[i] = cdr_term_place(term->terms, targets->link[i].target);
        targets->in_place &= places[i] == i;
    }
    return CADRE_OK;
}

/* The order of the whole system, from its first term on the parent. */
static cadre_status bind_descent(bind_job *job, const cdr_term_model *term, cdr_descent **result)
{
    cdr_descent *descent;
    uint32_t count;
    const cdr_term_model *const members = cdr_term_members(term, &count);
    CDR_TRY(BIND_NEW(job, descent, cdr_descent, 1));
    CDR_TRY(BIND_NEW(job, descent->members, cdr_descent_member, count));
    CDR_TRY(BIND_NEW(job, descent->levels.bases, uint32_t, count + 1));
    for (uint32_t i = 0; i < count; i++)
        CDR_TRY(bind_targets(job, &members[i], &descent->members[i].parents));
    descent->kernels = &job->queries->kernels;
    descent->grain = job->system->options->grain;
    descent->levels.allocator = &job->store->allocator;
    descent->levels.member_count = count;
    *result = descent;
    return CADRE_OK;
}

/* Gives a term on the parent its copy, and the descent the matches of this archetype. */
static cadre_status bind_parent(bind_job *job, uint32_t position, cdr_via *via)
{
    const cdr_term_model *const term = &job->system->terms[position];
    cdr_chunks *const whole = &job->bound->chunks;
    if (!whole->descent)
        CDR_TRY(bind_descent(job, term, &whole->descent));
    cdr_descent_member *const member =
        &whole->descent->members[cdr_term_place(term, job->chunks->table->model->index)];
    member->matches = &job->chunks->matches;
    member->revision = &job->chunks->vias->revision;
    member->visited = whole->members ? whole->members->count - 1 : 0;
    via->targets = &member->parents;
    return CADRE_OK;
}

static cadre_status bind_via(bind_job *job, const cdr_term_model *term, uint32_t position,
    void **arg)
{
    cdr_via *via;
    job->bound->follows = true;
    if (!job->reaches)
        CDR_TRY(BIND_NEW(job, job->reaches, cdr_via, job->system->desc->term_count));
    if (!job->reaches[position].columns)
        CDR_TRY(bind_reach(job, term, &job->reaches[position]));
    if (!job->chunks->vias)
        CDR_TRY(BIND_NEW(job, job->chunks->vias, cdr_vias, 1));
    cdr_vias *const vias = job->chunks->vias;
    vias->store = job->store;
    CDR_TRY(BIND_NEW(job, via, cdr_via, 1));
    *via = job->reaches[position];
    *arg = via;
    if (via->narrows) {
        CDR_TRY(BIND_NEW(job, via->targets, cdr_targets, 1));
        CDR_TRY(bind_targets(job, term, via->targets));
        via->targets = cdr_vias_share(vias, via->targets);
    } else {
        CDR_TRY(bind_parent(job, position, via));
    }
    return BIND_PUSH(job, &vias->terms, via);
}

/* The terms of a system on one column share a tracker. */
static cadre_status bind_tracker(bind_job *job, const cdr_term_model *term, cdr_tracker **tracker)
{
    cdr_inputs *const inputs = &job->bound->inputs;
    for (uint32_t i = 0; i < inputs->trackers.count; i++) {
        *tracker = inputs->trackers.items[i];
        if ((*tracker)->model == &job->store->model->trackers[term->tracker])
            return CADRE_OK;
    }
    cdr_column *column;
    CDR_TRY(bind_column(job, term, term->key, &column));
    CDR_TRY(BIND_NEW(job, *tracker, cdr_tracker, 1));
    cdr_tracker_init(*tracker, job->store, term->tracker, column);
    return BIND_PUSH(job, &inputs->trackers, *tracker);
}

/* Whether a term narrows the entities by presence. Every entity has what is required, and none has
 * what its archetype lacks. */
static bool bind_filters(const bind_job *job, const cdr_term_model *term)
{
    if (term->component == CDR_NONE)
        return false;
    return term->kind->filter == CADRE_TERM_WITH ? !bind_component(job, term)->model->required
                                                 : term->kind->filter != 0;
}

static cadre_status bind_query(bind_job *job, uint32_t archetype, const cdr_term_model *terms,
    uint32_t term_count, cdr_query **query)
{
    cdr_filter *filters;
    uint32_t count = 0;
    CDR_TRY(BIND_NEW(job, filters, cdr_filter, term_count));
    for (const cdr_term_model *term = terms; term < terms + term_count; term++) {
        if (bind_filters(job, term))
            filters[count++] = (cdr_filter){term->kind->filter, term->component, term->key};
    }
    return cdr_query_acquire(job->queries, archetype, filters, count, query, job->error);
}

static cadre_status bind_matches(bind_job *job, const cdr_term_model *term, cadre_slots *list)
{
    cdr_inputs *const inputs = &job->bound->inputs;
    CDR_TRY(BIND_PUSH(job, &inputs->matches, ((cdr_match_term){.list = list})));
    return bind_query(job, term->archetype, term->terms, term->term_count,
        &inputs->matches.items[inputs->matches.count - 1].query);
}

static cadre_status bind_table(bind_job *job, const cdr_term_model *match, cadre_table *table)
{
    const cadre_view **views;
    cdr_view **arrays;
    uint32_t count = 0;
    bool direct = true;
    CDR_TRY(BIND_NEW(job, views, const cadre_view *, match->term_count));
    CDR_TRY(BIND_NEW(job, arrays, cdr_view *, match->term_count));
    table->archetype = cdr_archetype_handle(job->store->model, match->archetype, NULL);
    table->views = views;
    for (uint32_t i = 0; i < match->term_count; i++) {
        cdr_view *view;
        if (match->terms[i].kind->binding == CDR_BIND_NOTHING)
            continue;
        CDR_TRY(bind_view(job, &match->terms[i], &table->matches, &view));
        views[i] = &view->base;
        arrays[count++] = view;
        direct &=
            !view->column->sparse && !(view->edits && cdr_writes_are_guarded(view->component));
    }
    CDR_TRY(bind_matches(job, match, &table->matches));
    cdr_match_term *const term =
        &job->bound->inputs.matches.items[job->bound->inputs.matches.count - 1];
    term->arrays = arrays;
    term->array_count = direct ? count : 0;
    return CADRE_OK;
}

static cadre_status bind_tables(bind_job *job, const cdr_term_model *term, cadre_tables *all)
{
    cadre_table *tables;
    CDR_TRY(BIND_NEW(job, tables, cadre_table, term->term_count));
    *all = (cadre_tables){tables, term->term_count};
    for (uint32_t i = 0; i < term->term_count; i++)
        CDR_TRY(bind_table(job, &term->terms[i], &tables[i]));
    return CADRE_OK;
}

/* A family has one space, and not one for each member. */
static cadre_status bind_space(bind_job *job, const cdr_term_model *term, void **arg)
{
    const bool on_family = term->family != CDR_NONE;
    const uint32_t index = cdr_model_find_space(job->store->model, on_family,
        on_family ? term->shared : term->component, job->error);
    if (index == CDR_NONE) {
        cdr_error_prefix(job->error, "system '%s': ", job->system->name);
        return CADRE_ERROR_UNKNOWN;
    }
    *arg = cdr_spaces_at(job->spaces, index);
    return BIND_PUSH(job, &job->bound->inputs.spaces, *arg);
}

/* Likewise. */
static cadre_status bind_index(bind_job *job, const cdr_term_model *term, void **arg)
{
    const bool on_family = term->family != CDR_NONE;
    const uint32_t position = cdr_model_find_index(job->store->model, on_family,
        on_family ? term->shared : term->component, job->error);
    if (position == CDR_NONE) {
        cdr_error_prefix(job->error, "system '%s': ", job->system->name);
        return CADRE_ERROR_UNKNOWN;
    }
    *arg = &job->indexes->items[position];
    return BIND_PUSH(job, &job->bound->inputs.indexes, *arg);
}

static cadre_status bind_commands(bind_job *job, const cdr_term_model *term)
{
    const uint32_t archetype = term->archetype;
    const cdr_model *const model = job->store->model;
    cdr_commands *const commands = &job->bound->commands;
    if (!commands->declared) {
        uint32_t longest = 0;
        for (uint32_t i = 0; i < model->archetype_count; i++)
            longest = CDR_MAX(longest, model->archetypes[i].user_count + 1);
        CDR_TRY(BIND_NEW(job, commands->declared, bool, model->archetype_count));
        CDR_TRY(BIND_NEW(job, commands->row_values, const void *, longest));
        if (job->system->makes_ids)
            CDR_TRY(BIND_NEW(job, commands->row_components, cadre_component, longest));
    }
    commands->declared[archetype] = commands->logs = true;
    const cdr_table *const table = &job->store->tables[archetype];
    for (uint32_t i = 0; i < table->model->user_count; i++)
        bind_logged(commands, table->components[i].model->type);
    for (uint32_t i = 0; i < term->term_count; i++)
        CDR_TRY(bind_commands(job, &term->terms[i]));
    return table->owning_count != 0 ? bind_estate(job, table) : CADRE_OK;
}

static cadre_status bind_cell(bind_job *job, const cdr_term_model *term, void **arg)
{
    cdr_cell *const cell = &job->store->cells[term->cell];
    *arg = cell->values;
    if (!term->kind->writes || (cell->model->links.count == 0 && !cdr_cell_is_stamped(cell->model)))
        return CADRE_OK;
    return BIND_PUSH(job, &job->bound->writes.cells, cell);
}

static cadre_status bind_reduction(bind_job *job, const cdr_term_model *term, uint32_t position)
{
    cdr_cell *const global = &job->store->cells[term->cell];
    const cadre_type *const type = &global->model->type->desc;
    const size_t alignment = CDR_MAX(type->alignment, CDR_CACHE_LINE);
    const cdr_reduction reduction = {term->desc, position, global,
        cdr_round_up(type->size + sizeof(cadre_chunk *), alignment), {.alignment = alignment}};
    return BIND_PUSH(job, &job->bound->reductions, reduction);
}

static cadre_status bind_reader(bind_job *job, const cdr_term_model *term, cadre_events *events)
{
    cdr_cell *const cells = job->store->cells;
    const cdr_cell *const queue = &cells[term->cell], *const cursor = &cells[term->cursor];
    cdr_event_reader reader = {.main = {queue, cursor->values},
        .joined = {.alignment = CDR_MAX(queue->model->type->desc.alignment, CDR_ALIGNMENT)},
        .events = events};
    if (cursor->model->backlog != 0)
        reader.backlog =
            (cdr_event_source){&cells[queue->model->backlog], cells[cursor->model->backlog].values};
    job->bound->inputs.allocator = &job->store->allocator;
    return BIND_PUSH(job, &job->bound->inputs.readers, reader);
}

static cadre_status bind_term(bind_job *job, const cdr_term_model *term, uint32_t position,
    void **arg)
{
    cdr_bound *const bound = job->bound;
    cdr_view *view;
    cdr_tracker *tracker;
    if (term->kind->serial)
        bound->splits = false;
    switch (term->kind->binding) {
    case CDR_BIND_NOTHING:
        break;
    case CDR_BIND_ROW:
        return bind_row(job, term, position);
    case CDR_BIND_VIEW:
        CDR_TRY(bind_view(job, term, NULL, &view));
        *arg = view;
        break;
    case CDR_BIND_VIA:
        return bind_via(job, term, position, arg);
    case CDR_BIND_ENTITIES:
        CDR_TRY(bind_new_view(job, term, &view));
        view->column = view->table->live;
        view->base.column = &view->column->head;
        *arg = view;
        break;
    case CDR_BIND_HOLDERS:
        CDR_TRY(bind_new_view(job, term, &view));
        *arg = view;
        return view->lacked ? CADRE_OK : BIND_PUSH(job, &bound->inputs.holders, view);
    case CDR_BIND_SPACE:
        return bind_space(job, term, arg);
    case CDR_BIND_INDEX:
        return bind_index(job, term, arg);
    case CDR_BIND_MATCHES:
        CDR_TRY(BIND_NEW(job, *arg, cadre_slots, 1));
        return bind_matches(job, term, *arg);
    case CDR_BIND_TABLES:
        CDR_TRY(BIND_NEW(job, *arg, cadre_tables, 1));
        return bind_tables(job, term, *arg);
    case CDR_BIND_CHANGES:
        CDR_TRY(bind_tracker(job, term, &tracker));
        *arg = &tracker->changes;
        break;
    case CDR_BIND_COMMANDS:
        return bind_commands(job, term);
    case CDR_BIND_CELL:
        return bind_cell(job, term, arg);
    case CDR_BIND_PART:
        CDR_TRY(bind_cell(job, term, arg));
        return bind_reduction(job, term, position);
    case CDR_BIND_PARAMS:
        *arg = job->store->cells[job->system->params].values;
        break;
    case CDR_BIND_TIME:
        *arg = &bound->timing.time;
        break;
    case CDR_BIND_RANDOM:
        *arg = cdr_dice_create(job->store->model, job->system, position, &bound->timing,
            job->queries->kernels.avx2, job->arena);
        return *arg ? CADRE_OK : BIND_NO_MEMORY(job);
    case CDR_BIND_SENDS: /* cdr_contention_bind does the rest of these two */
        break;
    case CDR_BIND_CLAIMS:
        if (term->component != CDR_NONE && bind_component(job, term)->model->links.owns)
            return bind_estate(job, bind_component(job, term)->table);
        break;
    case CDR_BIND_EMITTER:
        bound->commands.logs = true;
        bind_logged(&bound->commands, job->store->cells[term->cell].model->type);
        break;
    case CDR_BIND_EVENTS:
        CDR_TRY(BIND_NEW(job, *arg, cadre_events, 1));
        return bind_reader(job, term, *arg);
    }
    return CADRE_OK;
}

/* A view of views, which has yet to be given those. */
static cadre_status bind_new_family_view(bind_job *job, uint32_t count, void **arg,
    cadre_impl_member **members)
{
    cdr_view *view;
    cadre_impl_column *head;
    CDR_TRY(BIND_NEW(job, view, cdr_view, 1));
    CDR_TRY(BIND_NEW(job, head, cadre_impl_column, 1));
    CDR_TRY(BIND_NEW(job, *members, cadre_impl_member, count));
    *head = (cadre_impl_column){.values = *members, .readable = count};
    *view = (cdr_view){.base.column = head, .link = CDR_NONE};
    *arg = view;
    return CADRE_OK;
}

static cadre_status bind_family_view(bind_job *job, const cdr_term_model *term, uint32_t position,
    void **arg)
{
    cadre_impl_member *members;
    CDR_TRY(bind_new_family_view(job, term->term_count, arg, &members));
    for (uint32_t i = 0; i < term->term_count; i++) {
        void *view;
        CDR_TRY(bind_term(job, &term->terms[i], position, &view));
        members[i].view = view;
    }
    /* Inlined code reads only the values of a component. */
    if (term->kind->binding != CDR_BIND_VIEW)
        return CADRE_OK;
    return BIND_PUSH(job, &job->bound->inputs.families->views,
        ((cdr_member_views){members, term->term_count}));
}

/* The matches or the changes of each member that can have any, and the lists that merge them. */
static cadre_status bind_family_lists(bind_job *job, const cdr_term_model *term, uint32_t position,
    void **arg)
{
    cdr_inputs *const inputs = &job->bound->inputs;
    const bool matches = term->kind->binding == CDR_BIND_MATCHES;
    cdr_merged *merged;
    CDR_TRY(BIND_NEW(job, merged, cdr_merged, 1));
    CDR_TRY(BIND_NEW(job, merged->sources, cdr_merged_source, term->term_count));
    merged->bytes.alignment = CDR_ALIGNMENT;
    for (uint32_t i = 0; i < term->term_count; i++) {
        const cdr_term_model *const own = &term->terms[i];
        cdr_merged_source source = {.member = i};
        void *list;
        if ((matches ? own->archetype : own->component) == CDR_NONE)
            continue;
        if (matches) {
            CDR_TRY(bind_term(job, own, position, &list));
            source.query = inputs->matches.items[inputs->matches.count - 1].query;
            source.list = list;
        } else {
            CDR_TRY(bind_tracker(job, own, &source.tracker));
        }
        merged->sources[merged->count++] = source;
    }
    const cadre_type *const type =
        matches ? NULL : job->store->model->shared[term->shared].desc.type;
    if (type) {
        merged->value_size = type->size;
        merged->bytes.alignment = CDR_MAX(type->alignment, CDR_ALIGNMENT);
    }
    *arg = &merged->shown;
    return matches ? BIND_PUSH(job, &inputs->families->matches, merged)
                   : BIND_PUSH(job, &inputs->families->changes, merged);
}

/* A term on any entity of a family is that term on each member, behind one argument. */
static cadre_status bind_family_term(bind_job *job, const cdr_term_model *term, uint32_t position,
    void **arg)
{
    cdr_inputs *const inputs = &job->bound->inputs;
    const cdr_binding binding = term->kind->binding;
    if (binding == CDR_BIND_SPACE || binding == CDR_BIND_INDEX)
        return bind_term(job, term, position, arg);
    const bool defers =
        binding == CDR_BIND_COMMANDS || binding == CDR_BIND_SENDS || binding == CDR_BIND_CLAIMS;
    if (!defers && binding != CDR_BIND_ENTITIES && !inputs->families) {
        CDR_TRY(BIND_NEW(job, inputs->families, cdr_family_inputs, 1));
        inputs->families->allocator = &job->store->allocator;
    }
    if (binding == CDR_BIND_MATCHES || binding == CDR_BIND_CHANGES)
        return bind_family_lists(job, term, position, arg);
    if (!defers)
        return bind_family_view(job, term, position, arg);
    for (uint32_t i = 0; i < term->term_count; i++)
        CDR_TRY(bind_term(job, &term->terms[i], position, arg));
    return CADRE_OK;
}

/* The entities come from a tracker if a term narrows them by changes, and else from a query. */
static cadre_status bind_tests(bind_job *job)
{
    cdr_chunks *const chunks = job->chunks;
    const cdr_term_model *const terms = job->terms;
    const uint32_t count = job->system->desc->term_count;
    for (const cdr_term_model *term = terms; term < terms + count; term++) {
        cdr_tracker *tracker;
        if (!term->kind->sees || term->kind->subject != CDR_ON_OWN_ROW)
            continue;
        CDR_TRY(bind_tracker(job, term, &tracker));
        CDR_TRY(BIND_PUSH(job, &chunks->tests, ((cdr_row_test){term->kind, tracker, NULL})));
    }
    const bool by_changes = chunks->tests.count != 0;
    for (const cdr_term_model *term = terms; term < terms + count; term++) {
        cdr_column *column;
        if (!bind_filters(job, term))
            continue;
        CDR_TRY(bind_column(job, term, term->key, &column));
        CDR_TRY(BIND_PUSH(job, &chunks->tests, ((cdr_row_test){term->kind, NULL, column})));
    }
    return by_changes ? CADRE_OK
                      : bind_query(job, chunks->table->model->index, terms, count, &chunks->query);
}

static bool bind_view_reaches(const cdr_view *view, const cdr_component *component,
    const cdr_column *column)
{
    if (view->component != component || view->link != CDR_NONE)
        return false;
    for (uint32_t i = 0; i < view->key_count; i++) {
        if (view->columns[i] == column)
            return true;
    }
    return view->keys == NULL;
}

/* Whether adding a value through the view runs an initializer that reads the component. */
static bool bind_view_initializes_from(const cdr_view *view, const cdr_component *component)
{
    if (!view->inserts || view->component->model->required)
        return false;
    const cdr_initializer *const initializer = view->component->model->initializer;
    for (uint32_t i = 1; initializer && i < initializer->desc->term_count; i++) {
        if (initializer->components[i] == component->model->index)
            return true;
    }
    return false;
}

/* A row that one chunk writes must be out of every other chunk's reach. One way to the column is
 * the writing term itself, be it a row or a view. */
static bool bind_is_shared(const bind_job *job, const cdr_written *written)
{
    const cdr_chunks *const chunks = job->chunks;
    uint32_t views = 0, rows = 0;
    for (uint32_t i = 0; i < job->views.count; i++)
        views += bind_view_reaches(job->views.items[i], written->component, written->column);
    for (uint32_t i = 0; i < chunks->own_rows.count; i++)
        rows += chunks->own_rows.items[i].column == written->column;
    return views != 0 && views + rows > 1;
}

/* The fastest delivery that is safe for one of the visited row's columns. */
static cdr_delivery bind_delivery(const bind_job *job, const cdr_own_row *own)
{
    const cdr_component *const component = bind_component(job, &job->terms[own->term]);
    const cdr_writes *const writes = &job->bound->writes;
    bool written = false, overlaps = false;
    for (uint32_t i = 0; i < writes->columns.count; i++)
        written |= writes->columns.items[i].column == own->column;
    for (uint32_t i = 0; i < job->views.count; i++) {
        const cdr_view *const view = job->views.items[i];
        const bool reaches = bind_view_reaches(view, component, own->column);
        if (reaches && view->inserts && !component->model->required)
            return CDR_DELIVER_SINGLE;
        overlaps |= reaches && (written || view->edits);
        overlaps |= written && bind_view_initializes_from(view, component);
    }
    if (own->column->shape.sparse)
        return CDR_DELIVER_SINGLE;
    return overlaps ? CDR_DELIVER_LISTED : CDR_DELIVER_DENSE;
}

/* What the other terms mean for one column that is reached through a reference. */
static void bind_via_overlaps(bind_job *job, const cdr_via *via, uint32_t member)
{
    const cdr_column *const column = via->columns[member];
    const cdr_writes *const writes = &job->bound->writes;
    for (uint32_t i = 0; !via->narrows && i < writes->columns.count; i++) {
        if (writes->columns.items[i].column == column && !writes->columns.items[i].own_rows)
            job->bound->splits = false;
    }
    for (uint32_t i = 0; via->narrows && !column->shape.required && i < job->views.count; i++) {
        const cdr_view *const view = job->views.items[i];
        if (view->inserts && bind_view_reaches(view, via->components[member], column)) {
            job->chunks->vias->fragile = true;
            job->chunks->delivery = CDR_DELIVER_SINGLE;
        }
    }
}

/* Where two terms reach one column, the system gives up threads or vectors to stay correct. */
static cadre_status bind_overlaps(bind_job *job)
{
    cdr_bound *const bound = job->bound;
    cdr_chunks *const chunks = job->chunks;
    for (uint32_t i = 0; i < bound->writes.columns.count && bound->splits; i++) {
        const cdr_written *const written = &bound->writes.columns.items[i];
        if (!written->own_rows || written->own_rows == &chunks->matches)
            bound->splits = !bind_is_shared(job, written);
    }
    for (uint32_t i = 0; i < chunks->own_rows.count; i++) {
        const cdr_delivery needed = bind_delivery(job, &chunks->own_rows.items[i]);
        chunks->delivery = CDR_MAX(chunks->delivery, needed);
    }
    for (uint32_t i = 0; chunks->vias && i < chunks->vias->terms.count; i++) {
        const cdr_via *const via = chunks->vias->terms.items[i];
        for (uint32_t member = 0; member < via->member_count; member++) {
            if (via->columns[member])
                bind_via_overlaps(job, via, member);
        }
    }
    if (chunks->delivery == CDR_DELIVER_DENSE)
        return CADRE_OK;
    const uint32_t count = chunks->delivery == CDR_DELIVER_LISTED ? CDR_LISTED_ROWS : 1;
    CDR_TRY(BIND_NEW(job, chunks->counting, uint32_t, count));
    for (uint32_t i = 0; i < count; i++)
        chunks->counting[i] = i;
    return CADRE_OK;
}

static bool bind_visits_ids(const bind_job *job)
{
    const cdr_system_model *const system = job->system;
    const cdr_model *const model = job->store->model;
    const uint32_t *const visited = system->visited ? system->visited : &system->archetype;
    const uint32_t count = system->visited ? model->families[system->family].member_count : 1;
    for (uint32_t i = 0; i < count; i++) {
        if (visited[i] != CDR_NONE && model->archetypes[visited[i]].id_component != CDR_NONE)
            return true;
    }
    return false;
}

/* Once it is known whether the system logs. */
static cadre_status bind_bodies(bind_job *job)
{
    cdr_commands *const commands = &job->bound->commands;
    const bool ordered = commands->logs && bind_visits_ids(job);
    if (!ordered && !job->system->makes_ids)
        return CADRE_OK;
    CDR_TRY(BIND_NEW(job, commands->bodies, cdr_bodies, 1));
    commands->bodies->timing = job->system->makes_ids ? &job->bound->timing : NULL;
    commands->bodies->ordered = ordered;
    return CADRE_OK;
}

/* Whether a body can see anything that an earlier one left, such as a provisional reference. */
static bool bind_bodies_meet(const bind_job *job)
{
    const cdr_bound *const bound = job->bound;
    for (uint32_t i = 0; i < bound->writes.cells.count; i++) {
        if (bound->writes.cells.items[i]->model->links.count != 0)
            return true;
    }
    return !bound->splits || bound->chunks.descent || job->system->options->pinned;
}

/* Once what it visits is bound. */
static cadre_status bind_shuffled(bind_job *job)
{
    cdr_chunks *const whole = &job->bound->chunks;
    cdr_shuffled *shuffled;
    CDR_TRY(BIND_NEW(job, shuffled, cdr_shuffled, 1));
    *shuffled = (cdr_shuffled){&job->bound->timing, job->store,
        .member_count = whole->members ? whole->members->count : 1, .by_id = bind_visits_ids(job)};
    CDR_TRY(BIND_NEW(job, shuffled->members, cdr_shuffled_member, shuffled->member_count));
    for (uint32_t i = 0; i < shuffled->member_count; i++)
        shuffled->members[i].chunks = whole->members ? &whole->members->items[i].chunks : whole;
    whole->shuffled = shuffled;
    job->bound->splits = false;
    return CADRE_OK;
}

/* Once the terms are bound. */
static cadre_status bind_visit(bind_job *job)
{
    job->chunks->scalar = job->bound->commands.logs;
    if (job->bound->commands.bodies) {
        job->chunks->name_hash = cdr_hash_text(job->chunks->table->model->name);
        if (cdr_chunks_takes_runs(job->chunks) || !job->system->options->names_visits)
            job->chunks->delivery = CDR_DELIVER_LISTED;
    }
    CDR_TRY(bind_tests(job));
    return bind_overlaps(job);
}

/* Binds the own-row terms in one member, as if the system visited that alone. */
static cadre_status bind_member(bind_job *job, cdr_member *member, cdr_term_model *terms)
{
    const cdr_members *const members = job->bound->chunks.members;
    const uint32_t count = job->system->desc->term_count;
    CDR_TRY(BIND_NEW(job, member->args, void *, count));
    memcpy(member->args, job->bound->args, count * sizeof(void *));
    job->chunks = &member->chunks;
    job->terms = terms;
    job->args = member->args;
    for (uint32_t i = 0; i < members->own_count; i++) {
        const uint32_t at = members->own_terms[i];
        terms[at] = job->system->terms[at].terms[member->position];
        CDR_TRY(bind_term(job, &terms[at], at, &job->args[at]));
    }
    return CADRE_OK;
}

static cadre_status bind_members(bind_job *job)
{
    const cdr_system_model *const system = job->system;
    const uint32_t size = job->store->model->families[system->family].member_count;
    const uint32_t count = system->desc->term_count;
    const cdr_chunks blank = job->bound->chunks;
    cdr_members *members;
    cdr_term_model *terms;
    CDR_TRY(BIND_NEW(job, members, cdr_members, 1));
    CDR_TRY(BIND_NEW(job, members->items, cdr_member, size));
    CDR_TRY(BIND_NEW(job, members->own_terms, uint32_t, count));
    CDR_TRY(BIND_NEW(job, terms, cdr_term_model, count));
    job->bound->chunks.members = members;
    for (uint32_t i = 0; i < count; i++) {
        terms[i] = system->terms[i];
        if (terms[i].kind->subject == CDR_ON_OWN_ROW)
            members->own_terms[members->own_count++] = i;
    }
    for (uint32_t i = 0; i < size; i++) {
        if (system->visited[i] == CDR_NONE)
            continue;
        cdr_member *const member = &members->items[members->count++];
        *member = (cdr_member){.chunks = blank, .position = i};
        member->chunks.table = &job->store->tables[system->visited[i]];
        CDR_TRY(bind_member(job, member, terms));
        CDR_TRY(bind_visit(job));
    }
    return CADRE_OK;
}

cadre_status cdr_bind(cdr_bound *bound, const cdr_parts *parts, const cdr_system_model *system,
    cdr_arena *arena, cadre_error *error)
{
    cdr_store *const store = parts->store;
    cdr_table *const table =
        system->archetype != CDR_NONE ? &store->tables[system->archetype] : NULL;
    *bound = (cdr_bound){.chunks = {system->desc, table, .grain = system->options->grain},
        .inputs.refs = parts->refs,
        .writes = {store, .system = system->name},
        .commands = {system, .alignment = CDR_CACHE_LINE},
        .timing = cdr_timing_of(store, system),
        .splits = system->desc->archetype != NULL};
    bind_job job = {bound, system, &bound->chunks, system->terms, NULL, store, parts->queries,
        arena, {bind_allocate, bind_abandon, .context = arena}, .error = error,
        .spaces = parts->spaces, .indexes = parts->indexes};
    CDR_TRY(BIND_NEW(&job, bound->args, void *, system->desc->term_count));
    job.args = bound->args;
    for (uint32_t i = 0; i < system->desc->term_count; i++) {
        const cdr_term_model *const term = &system->terms[i];
        if (term->family == CDR_NONE)
            CDR_TRY(bind_term(&job, term, i, &job.args[i]));
        else if (term->kind->subject != CDR_ON_OWN_ROW)
            CDR_TRY(bind_family_term(&job, term, i, &job.args[i]));
    }
    CDR_TRY(bind_bodies(&job));
    if (!system->desc->archetype)
        return CADRE_OK;
    CDR_TRY(table ? bind_visit(&job) : bind_members(&job));
    if (system->options->shuffled)
        CDR_TRY(bind_shuffled(&job));
    if (bound->commands.bodies)
        bound->commands.bodies->creates_first = bind_bodies_meet(&job);
    return CADRE_OK;
}

static void bind_free_chunks(cdr_chunks *chunks, const cadre_allocator *allocator)
{
    if (chunks->query)
        cdr_query_release(chunks->query);
    CDR_ARRAY_FREE(allocator, &chunks->tested);
    if (chunks->vias)
        cdr_vias_free(chunks->vias);
    if (chunks->descent)
        cdr_descent_clear(chunks->descent);
    if (chunks->shuffled)
        cdr_shuffled_free(chunks->shuffled);
    for (uint32_t i = 0; chunks->members && i < chunks->members->count; i++)
        bind_free_chunks(&chunks->members->items[i].chunks, allocator);
}

void cdr_unbind(cdr_bound *bound, const cadre_allocator *allocator)
{
    bind_free_chunks(&bound->chunks, allocator);
    if (bound->contention)
        cdr_contention_release(bound->contention, true);
    if (bound->inputs.families)
        cdr_family_inputs_free(bound->inputs.families);
    for (uint32_t i = 0; i < bound->inputs.matches.count; i++) {
        if (bound->inputs.matches.items[i].query)
            cdr_query_release(bound->inputs.matches.items[i].query);
    }
    for (uint32_t i = 0; i < bound->inputs.trackers.count; i++)
        cdr_tracker_free(bound->inputs.trackers.items[i]);
    for (uint32_t i = 0; i < bound->inputs.readers.count; i++)
        cdr_buffer_free(&bound->inputs.readers.items[i].joined, allocator);
    for (uint32_t i = 0; i < bound->writes.columns.count; i++)
        cdr_journal_free(bound->writes.columns.items[i].journal);
    for (uint32_t i = 0; i < bound->reductions.count; i++)
        cdr_buffer_free(&bound->reductions.items[i].parts, allocator);
    for (uint32_t i = 0; i < bound->pins.count; i++) {
        cdr_column *const column = bound->pins.items[i];
        if (--column->pins == 0 && column->isotope)
            cdr_column_stir(column);
    }
    if (bound->commands.bodies)
        cdr_bodies_free(bound->commands.bodies, allocator);
    CDR_ARRAY_FREE(allocator, &bound->commands.spans);
    CDR_ARRAY_FREE(allocator, &bound->commands.provisional.births);
}
