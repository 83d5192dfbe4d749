/* The request `schedule`: the systems, what they touch, their times, and who waits for whom. */
#include "past.h"

#include <stdio.h>

/* Puts what a term touches among the system's `reads` or `writes`, once. */
static json_t *with_term(json_t *system, const cadre_unstable_recorded_term *term)
{
    char text[512], key[16] = "";
    if (term->keyed)
        (void)snprintf(key, sizeof key, "[%u]", (unsigned)term->key);
    if (*term->component != '\0')
        (void)snprintf(text, sizeof text, "%s.%s%s", term->archetype, term->component, key);
    else if (*term->cell != '\0')
        (void)snprintf(text, sizeof text, "%s", term->cell);
    else if (*term->archetype != '\0')
        (void)snprintf(text, sizeof text, "entities of %s", term->archetype);
    else
        return system;
    cdr_json_make_printable(text);
    json_t *const list = json_object_get(system, term->writes ? "writes" : "reads");
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (strcmp(json_string_value(json_array_get(list, i)), text) == 0)
            return system;
    }
    if (json_array_append_new(list, json_string(text)) == 0)
        return system;
    json_decref(system);
    return NULL;
}

static json_t *with_name(json_t *object, const char *member, const char *name)
{
    return name && *name != '\0' ? cdr_json_with(object, member, cdr_json_name(name)) : object;
}

static json_t *system_json(const cadre_system_info *info, const char *archetype,
    const char *condition)
{
    json_t *const json = json_pack("{s:o, s:b, s:b, s:b, s:I, s:I, s:I, s:I, s:I, s:[], s:[]}",
        "name", cdr_json_name(info->name), "enabled", info->enabled, "pinned", info->pinned,
        "splits", info->splits, "rows", (json_int_t)info->rows, "runs", (json_int_t)info->runs,
        "last_ns", (json_int_t)info->last_nanoseconds, "mean_ns",
        (json_int_t)(info->runs != 0 ? info->total_nanoseconds / info->runs : 0), "longest_ns",
        (json_int_t)info->longest_nanoseconds, "reads", "writes");
    return with_name(with_name(with_name(json, "partition", info->partition), "archetype",
                         archetype),
        "condition", condition);
}

static json_t *edge_json(const cadre_unstable_recorded_edge *edge)
{
    return json_pack("{s:I, s:I, s:o, s:o, s:o}", "from", (json_int_t)edge->from, "to",
        (json_int_t)edge->to, "thing", cdr_json_name(edge->thing), "first",
        cdr_json_name(edge->from_use), "then", cdr_json_name(edge->to_use));
}

static json_t *live_system_json(cdr_request *request, uint32_t position)
{
    cadre_world *const world = request->world;
    const uint32_t count = cadre_system_terms(world, position, NULL, 0);
    const size_t size = ((size_t)count + 1) * sizeof(cadre_term_info);
    cadre_term_info *const terms = cdr_request_allocate(request, size);
    if (!terms)
        return NULL;
    (void)cadre_system_terms(world, position, terms, count);
    const cadre_system_info info = cadre_system_describe(world, position);
    const cadre_system_desc *const condition = info.options->condition;
    json_t *json = system_json(&info, cadre_unstable_name(world, info.archetype),
        condition ? condition->name : NULL);
    for (const cadre_term_info *term = terms; term < terms + count; term++) {
        const cadre_component_desc *const desc = cadre_component_describe(world, term->component);
        json = with_term(json,
            &(cadre_unstable_recorded_term){
                .archetype = cadre_unstable_name(world, term->archetype),
                .component = desc ? desc->name : "",
                .cell = term->cell != UINT32_MAX ? cadre_cell_describe(world, term->cell).name : "",
                .key = term->key,
                .writes = term->writes,
                .keyed = term->keyed});
    }
    cadre_unstable_release(&request->inspector->allocator, terms, size);
    return json;
}

/* With the times of one tick. A system that had no turn in it counts as switched off, unless the
 * tick ran only some partitions. */
static json_t *recorded_schedule_json(cdr_request *request)
{
    cadre_recording_info extent;
    if (!cdr_past_extent(request, &extent))
        return NULL;
    uint64_t number = extent.last_tick;
    if (!cdr_take_count(request, "tick", INT64_MAX, &number))
        return NULL;
    cadre_recording *const recording = cdr_past_recording(request->inspector);
    const cadre_recorded_tick none = {.partitions = ""};
    const cadre_recorded_tick *const tick =
        number == extent.first_tick ? &none : cadre_recording_tick(recording, number);
    const cadre_unstable_recorded_schedule *const plan =
        tick ? cadre_unstable_recording_schedule(recording, number) : NULL;
    if (!plan)
        return cdr_refuse_as_recording(request);
    json_t *systems = json_array(), *edges = json_array();
    for (uint32_t i = 0; i < plan->system_count; i++) {
        const cadre_unstable_recorded_system *const system = &plan->systems[i];
        cadre_system_info info = {.name = system->name,
            .partition = system->partition,
            .enabled = tick->partitions != NULL,
            .pinned = system->pinned,
            .splits = system->splits};
        for (uint32_t j = 0; j < tick->step_count; j++) {
            const cadre_recorded_step *const step = &tick->steps[j];
            if (!step->system || step->position != i)
                continue;
            info.enabled = true;
            info.runs = step->ran;
            info.rows = step->rows;
            info.last_nanoseconds = info.longest_nanoseconds = info.total_nanoseconds =
                step->nanoseconds;
        }
        json_t *json = system_json(&info, system->archetype, system->condition);
        for (uint32_t j = 0; j < system->term_count; j++)
            json = with_term(json, &system->terms[j]);
        systems = cdr_json_push(systems, json);
    }
    for (uint32_t i = 0; i < plan->edge_count; i++)
        edges = cdr_json_push(edges, edge_json(&plan->edges[i]));
    return json_pack("{s:o, s:o, s:i, s:I}", "systems", systems, "edges", edges, "threads", 1,
        "tick", (json_int_t)number);
}

json_t *cdr_answer_schedule(cdr_request *request)
{
    cadre_inspector *const inspector = request->inspector;
    cadre_world *const world = request->world;
    if (inspector->past && (!world || json_is_integer(json_object_get(request->arguments, "tick"))))
        return recorded_schedule_json(request);
    inspector->timing = world != NULL;
    if (world)
        cadre_unstable_time_systems(world, true);
    json_t *systems = json_array(), *edges = json_array();
    for (uint32_t i = 0; i < cadre_system_count(world); i++)
        systems = cdr_json_push(systems, live_system_json(request, i));
    cadre_unstable_edge edge;
    for (uint32_t i = 0; cadre_unstable_plan_edge(world, i, &edge); i++)
        edges = cdr_json_push(edges, edge_json(&(cadre_unstable_recorded_edge){edge.from, edge.to,
                                         edge.thing, edge.from_use, edge.to_use}));
    return json_pack("{s:o, s:o, s:I}", "systems", systems, "edges", edges, "threads",
        (json_int_t)cadre_thread_count(world));
}
