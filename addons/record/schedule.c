#include "record/schedule.h"

#include "record/error.h"

#include <cadre/reflect.h>
#include <cadre/schedule.h>

enum {
    SYSTEM_PINNED = 1,
    SYSTEM_SPLITS = 2,
    TERM_IN_CONDITION = 1,
    TERM_WRITES = 2,
    TERM_KEYED = 4
};

static const char *archetype_name(cadre_world *world, cadre_archetype archetype)
{
    return archetype.id != 0 ? cadre_archetype_describe(world, archetype).name : NULL;
}

static void write_term(cadre_world *world, const cadre_term_info *term, byte_buffer *to)
{
    const cadre_component_desc *const component = cadre_component_describe(world, term->component);
    buffer_put_text(to, term->kind_name);
    buffer_put_text(to, archetype_name(world, term->archetype));
    buffer_put_text(to, component ? component->name : NULL);
    buffer_put_text(to, term->field);
    buffer_put_text(to,
        term->cell != UINT32_MAX ? cadre_cell_describe(world, term->cell).name : NULL);
    buffer_put_varint(to, term->depth);
    buffer_put_varint(to, term->keyed ? term->key : 0);
    buffer_put_varint(to, (term->in_condition ? TERM_IN_CONDITION : 0U) |
                              (term->writes ? TERM_WRITES : 0U) | (term->keyed ? TERM_KEYED : 0U));
}

static void write_system(cadre_world *world, uint32_t position, byte_buffer *room, byte_buffer *to)
{
    const cadre_system_info system = cadre_system_describe(world, position);
    const cadre_system_desc *const condition = system.options->condition;
    buffer_put_text(to, system.name);
    buffer_put_text(to, system.partition);
    buffer_put_text(to, archetype_name(world, system.archetype));
    buffer_put_text(to, condition ? condition->name : NULL);
    buffer_put_varint(to,
        (system.pinned ? SYSTEM_PINNED : 0U) | (system.splits ? SYSTEM_SPLITS : 0U));

    const uint32_t count = cadre_system_terms(world, position, NULL, 0);
    buffer_clear(room);
    cadre_term_info *const terms = buffer_extend(room, count * sizeof *terms);
    if (!terms) {
        to->failed = true;
        return;
    }
    buffer_put_varint(to, cadre_system_terms(world, position, terms, count));
    for (uint32_t i = 0; i < count; i++)
        write_term(world, &terms[i], to);
}

void rec_schedule_write(cadre_world *world, byte_buffer *to)
{
    byte_buffer room = {.allocator = to->allocator};
    buffer_put_varint(to, cadre_system_count(world));
    for (uint32_t i = 0; i < cadre_system_count(world); i++)
        write_system(world, i, &room, to);
    buffer_free(&room);

    cadre_unstable_edge edge;
    for (uint32_t i = 0; cadre_unstable_plan_edge(world, i, &edge); i++) {
        buffer_put_varint(to, edge.from);
        buffer_put_varint(to, edge.to);
        buffer_put_text(to, edge.thing);
        buffer_put_text(to, edge.from_use);
        buffer_put_text(to, edge.to_use);
    }
}

static uint32_t parse_number(byte_cursor *from)
{
    return (uint32_t)cursor_varint(from, UINT32_MAX);
}

static void parse_term(rec_schedule *schedule, byte_cursor *from)
{
    cadre_unstable_recorded_term term;
    term.kind = cursor_text(from);
    term.archetype = cursor_text(from);
    term.component = cursor_text(from);
    term.field = cursor_text(from);
    term.cell = cursor_text(from);
    term.depth = parse_number(from);
    term.key = parse_number(from);
    const uint32_t flags = parse_number(from);
    term.in_condition = flags & TERM_IN_CONDITION;
    term.writes = flags & TERM_WRITES;
    term.keyed = flags & TERM_KEYED;
    buffer_put(&schedule->terms, &term, sizeof term);
}

static void parse_system(rec_schedule *schedule, byte_cursor *from)
{
    cadre_unstable_recorded_system system = {0};
    system.name = cursor_text(from);
    system.partition = cursor_text(from);
    system.archetype = cursor_text(from);
    system.condition = cursor_text(from);
    const uint32_t flags = parse_number(from);
    system.pinned = flags & SYSTEM_PINNED;
    system.splits = flags & SYSTEM_SPLITS;
    system.term_count = parse_number(from);
    for (uint32_t i = 0; i < system.term_count && !from->failed; i++)
        parse_term(schedule, from);
    buffer_put(&schedule->systems, &system, sizeof system);
}

static void parse_edge(rec_schedule *schedule, uint32_t system_count, byte_cursor *from)
{
    cadre_unstable_recorded_edge edge;
    edge.from = parse_number(from);
    edge.to = parse_number(from);
    edge.thing = cursor_text(from);
    edge.from_use = cursor_text(from);
    edge.to_use = cursor_text(from);
    if (edge.from >= edge.to || edge.to >= system_count)
        cursor_fail(from);
    buffer_put(&schedule->edges, &edge, sizeof edge);
}

cadre_status rec_schedule_parse(rec_schedule *schedule, cadre_error *error)
{
    buffer_clear(&schedule->systems);
    buffer_clear(&schedule->terms);
    buffer_clear(&schedule->edges);
    byte_cursor from = {schedule->bytes.data, schedule->bytes.size, false};
    const uint32_t count = parse_number(&from);
    for (uint32_t i = 0; i < count && !from.failed; i++)
        parse_system(schedule, &from);
    while (from.left != 0)
        parse_edge(schedule, count, &from);
    if (from.failed)
        return REC_FAIL(error, CADRE_ERROR_CORRUPT, "the recording's schedule is damaged");
    if (!buffer_reserve(&schedule->terms, 0) || schedule->systems.failed || schedule->edges.failed)
        return REC_NO_MEMORY(error, "reading a recording");

    cadre_unstable_recorded_system *const systems = (void *)schedule->systems.data;
    const cadre_unstable_recorded_term *terms = (const void *)schedule->terms.data;
    for (uint32_t i = 0; i < count; terms += systems[i++].term_count)
        systems[i].terms = terms;
    schedule->view =
        (cadre_unstable_recorded_schedule){systems, count, (const void *)schedule->edges.data,
            (uint32_t)(schedule->edges.size / sizeof(cadre_unstable_recorded_edge))};
    return CADRE_OK;
}

void rec_schedule_free(rec_schedule *schedule)
{
    buffer_free(&schedule->bytes);
    buffer_free(&schedule->systems);
    buffer_free(&schedule->terms);
    buffer_free(&schedule->edges);
}
