/* Making and destroying runners, and deciding how their rows may be shared out. */
#include "system/runner_state.h"

static bool runner_view_reaches(const cdr_view *view, const cdr_component *component,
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
static bool runner_view_initializes_from(const cdr_view *view, const cdr_component *component)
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

static void runner_deliver_at_least(cdr_runner *runner, cdr_delivery delivery)
{
    runner->delivery = CDR_MAX(runner->delivery, delivery);
}

/* A row that one chunk writes must be out of every other chunk's reach. */
static void runner_limit_splitting(cdr_runner *runner)
{
    for (uint32_t i = 0; i < runner->written.count; i++) {
        const cdr_written *const written = &runner->written.items[i];
        uint32_t paths = 0;
        for (uint32_t v = 0; v < runner->views.count; v++)
            paths +=
                runner_view_reaches(runner->views.items[v], written->component, written->column);
        if (paths == 0)
            continue;
        for (uint32_t o = 0; o < runner->own_rows.count; o++)
            paths += runner->own_rows.items[o].column == written->column;
        /* One path is a MAYBE_WRITE's own view. */
        if (paths > 1)
            runner->splits = false;
    }
}

static bool runner_writes_column(const cdr_runner *runner, const cdr_column *column)
{
    for (uint32_t i = 0; i < runner->written.count; i++) {
        if (runner->written.items[i].column == column)
            return true;
    }
    return false;
}

static void runner_choose_delivery(cdr_runner *runner, const cdr_own_row *own)
{
    const cdr_component *const component =
        &runner->parts.store->components[runner->model->terms[own->term].component];
    const bool written = runner_writes_column(runner, own->column);
    if (own->column->shape.sparse)
        runner_deliver_at_least(runner, CDR_DELIVER_SINGLE);
    for (uint32_t i = 0; i < runner->views.count; i++) {
        const cdr_view *const view = runner->views.items[i];
        if (written && runner_view_initializes_from(view, component))
            runner_deliver_at_least(runner, CDR_DELIVER_LISTED);
        if (!runner_view_reaches(view, component, own->column))
            continue;
        if (view->inserts && !component->model->required)
            runner_deliver_at_least(runner, CDR_DELIVER_SINGLE);
        else if (written || view->edits)
            runner_deliver_at_least(runner, CDR_DELIVER_LISTED);
    }
}

static bool runner_plan_delivery(cdr_runner *runner)
{
    runner_limit_splitting(runner);
    for (uint32_t i = 0; i < runner->own_rows.count; i++)
        runner_choose_delivery(runner, &runner->own_rows.items[i]);
    if (runner->delivery == CDR_DELIVER_DENSE)
        return true;
    const uint32_t count = runner->delivery == CDR_DELIVER_LISTED ? CDR_LISTED_ROWS : 1;
    runner->counting = CDR_ARENA_NEW(&runner->arena, uint32_t, count);
    if (!runner->counting)
        return false;
    for (uint32_t i = 0; i < count; i++)
        runner->counting[i] = i;
    return true;
}

/* A lane's arguments lie before it, next to its chunk, in the same block. */
static size_t runner_args_bytes(const cdr_runner *runner)
{
    return cdr_round_up(runner->desc->term_count * sizeof(void *), CDR_ALIGNMENT);
}

static size_t runner_lane_bytes(const cdr_runner *runner)
{
    return cdr_round_up(runner_args_bytes(runner) + sizeof(cdr_lane), CDR_CACHE_LINE);
}

static bool runner_make_lanes(cdr_runner *runner, uint32_t count)
{
    runner->lanes = CDR_ARENA_NEW(&runner->arena, cdr_lane *, count);
    if (!runner->lanes)
        return false;
    while (runner->lane_count < count) {
        void **const args =
            cdr_allocate_zeroed(runner->allocator, runner_lane_bytes(runner), CDR_CACHE_LINE);
        if (!args)
            return false;
        memcpy(args, runner->args, runner->desc->term_count * sizeof *args);
        cdr_lane *const lane = (cdr_lane *)(void *)((char *)args + runner_args_bytes(runner));
        lane->chunk.args = args;
        lane->chunk.directory = &lane->directory;
        lane->directory = runner->parts.store->directory;
        lane->runner = runner;
        lane->args = args;
        lane->log.alignment = runner->log_alignment;
        lane->open_batch = CDR_NO_BATCH;
        runner->lanes[runner->lane_count++] = lane;
    }
    runner->first_lane = runner->lanes[0];
    return true;
}

static cadre_status runner_set_up(cdr_runner *runner, uint32_t lanes, cadre_error *error)
{
    CDR_TRY(cdr_runner_bind(runner, error));
    if (!runner_plan_delivery(runner) || !runner_make_lanes(runner, runner->splits ? lanes : 1))
        return CDR_NO_MEMORY(error, "binding a system");
    return CADRE_OK;
}

static cadre_status runner_create_one(const cdr_parts *parts, uint32_t system, uint32_t lanes,
    cdr_runner **result, cadre_error *error)
{
    cdr_store *const store = parts->store;
    cdr_runner *const runner =
        cdr_allocate_zeroed(&store->allocator, sizeof *runner, CDR_CACHE_LINE);
    *result = runner;
    if (!runner)
        return CDR_NO_MEMORY(error, "binding a system");
    runner->parts = *parts;
    runner->allocator = &store->allocator;
    runner->arena.allocator = &store->allocator;
    runner->model = &store->model->systems[system];
    runner->desc = runner->model->desc;
    if (runner->model->archetype != CDR_NONE)
        runner->table = &store->tables[runner->model->archetype];
    runner->steady.rebinds = &store->model->rebinds;
    runner->plain = true;
    runner->splits = runner->table && lanes != 0;
    runner->log_alignment = CDR_CACHE_LINE;
    return runner_set_up(runner, lanes, error);
}

cadre_status cdr_runner_create(const cdr_parts *parts, uint32_t system, uint32_t lanes,
    cdr_runner **runner, cadre_error *error)
{
    const uint32_t condition = parts->store->model->systems[system].condition;
    cdr_runner *made;
    cadre_status status = runner_create_one(parts, system, lanes, &made, error);
    if (status == CADRE_OK && condition != CDR_NONE) {
        status = runner_create_one(parts, condition, 1, &made->condition, error);
        if (status == CADRE_OK)
            made->condition->first_lane->chunk.verdict = &made->condition->verdict;
    }
    if (status != CADRE_OK) {
        cdr_runner_destroy(made);
        made = NULL;
    }
    *runner = made;
    return status;
}

static void runner_release_holdings(cdr_runner *runner)
{
    const cadre_allocator *const allocator = runner->allocator;
    if (runner->query)
        cdr_query_release(runner->query);
    for (uint32_t i = 0; i < runner->match_terms.count; i++)
        cdr_query_release(runner->match_terms.items[i].query);
    for (uint32_t i = 0; i < runner->trackers.count; i++)
        cdr_tracker_free(runner->trackers.items[i]);
    for (uint32_t i = 0; i < runner->reductions.count; i++)
        cdr_buffer_free(&runner->reductions.items[i].parts, allocator);
    for (uint32_t i = 0; i < runner->pins.count; i++)
        runner->pins.items[i]->pins--;
    for (uint32_t i = 0; i < runner->lane_count; i++) {
        cdr_buffer_free(&runner->lanes[i]->log, allocator);
        cdr_release(allocator, runner->lanes[i]->args, runner_lane_bytes(runner), CDR_CACHE_LINE);
    }
}

static void runner_destroy_one(cdr_runner *runner)
{
    const cadre_allocator *const allocator = runner->allocator;
    runner_release_holdings(runner);
    CDR_ARRAY_FREE(allocator, &runner->written);
    CDR_ARRAY_FREE(allocator, &runner->tests);
    CDR_ARRAY_FREE(allocator, &runner->tested);
    CDR_ARRAY_FREE(allocator, &runner->own_rows);
    CDR_ARRAY_FREE(allocator, &runner->views);
    CDR_ARRAY_FREE(allocator, &runner->holders);
    CDR_ARRAY_FREE(allocator, &runner->match_terms);
    CDR_ARRAY_FREE(allocator, &runner->readers);
    CDR_ARRAY_FREE(allocator, &runner->trackers);
    CDR_ARRAY_FREE(allocator, &runner->reductions);
    CDR_ARRAY_FREE(allocator, &runner->written_cells);
    CDR_ARRAY_FREE(allocator, &runner->pins);
    CDR_ARRAY_FREE(allocator, &runner->spans);
    CDR_ARRAY_FREE(allocator, &runner->births);
    cdr_arena_free(&runner->arena);
    cdr_release(allocator, runner, sizeof *runner, CDR_CACHE_LINE);
}

void cdr_runner_destroy(cdr_runner *runner)
{
    if (!runner)
        return;
    if (runner->condition)
        runner_destroy_one(runner->condition);
    runner_destroy_one(runner);
}
