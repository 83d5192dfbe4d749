/* Following links through a value, and building them from a type. */
#include "types/link.h"

#include "base/error.h"
#include "base/hasher.h"
#include "base/names.h"
#include "types/value.h"

/* What a visitor hears of a field's family references. */
typedef enum link_manner {
    LINK_AS_THEY_LIE, /* which is also right for plain ones */
    LINK_ONE_MEMBER,
    LINK_EACH_MEMBER
} link_manner;

struct cadre_tracer {
    const char *declared; /* the archetypes that the hook may report */
    const cdr_link *link; /* only references into its target are visited */
    cdr_link_visitor *visit;
    void *context;
    link_manner manner;
    bool stray;
    /* In place of a link: takes the members of family references, of which only those that are
     * `declared` count by name. */
    cdr_hasher *members;
};

/* Shows a family reference that is not null as one of `link`. Values are written only if they
 * change, since they may be const. */
static inline void link_show(const cadre_tracer *tracer, const cdr_link *link, void *place)
{
    tracer->visit(tracer->context, link, place);
    uint32_t slot;
    memcpy(&slot, place, sizeof slot);
    if (slot == 0)
        memset(place, 0, sizeof(cadre_family_ref));
}

static CDR_COLD void link_show_stranger(const cadre_tracer *tracer, void *place)
{
    uint32_t slot = CDR_STRANGER;
    tracer->visit(tracer->context, tracer->link, &slot);
    if (slot != CDR_STRANGER)
        memset(place, 0, sizeof(cadre_family_ref));
}

static inline void link_arrive(const cadre_tracer *tracer, unsigned char *value)
{
    const cdr_link *const link = tracer->link;
    unsigned char *const place = value + link->offset;
    if (tracer->manner == LINK_AS_THEY_LIE) {
        tracer->visit(tracer->context, link, (uint32_t *)(void *)place);
        return;
    }
    const cadre_family_ref pair = cdr_link_read_pair(link, value);
    if (pair.slot == 0)
        return;
    if (pair.member >= link->members) {
        if (link->member == 0)
            link_show_stranger(tracer, place);
    } else if (tracer->manner == LINK_EACH_MEMBER) {
        link_show(tracer, link + pair.member, place);
    } else if (pair.member == link->member) {
        link_show(tracer, link, place);
    }
}

void cadre_trace(cadre_tracer *tracer, const char *archetype, uint32_t *references, size_t count)
{
    if (!tracer || count == 0 || tracer->members)
        return;
    if (archetype && references && strcmp(archetype, tracer->link->target_name) == 0) {
        for (size_t i = 0; i < count; i++)
            tracer->visit(tracer->context, tracer->link, &references[i]);
    } else if (!archetype || !references || !cdr_names_contain(tracer->declared, archetype)) {
        tracer->stray = true;
    }
}

static CDR_COLD void link_hash_members(const cadre_tracer *tracer, const char *members,
    const cadre_family_ref *references, size_t count)
{
    for (const cadre_family_ref *pair = references; pair < references + count; pair++) {
        if (pair->slot == 0)
            continue;
        const cdr_name name = cdr_names_at(members, pair->member);
        cdr_hasher_add_number(tracer->members, name.length != 0);
        if (name.length != 0 && cdr_names_position(tracer->declared, name) != CDR_NONE)
            cdr_hasher_add(tracer->members, name.text, name.length);
    }
}

bool cdr_traces_agree(const cdr_type *former, const cdr_type *type, void *value)
{
    cdr_hasher was = {0}, is = {0};
    former->desc.trace(value, &(cadre_tracer){.declared = type->desc.target, .members = &was});
    type->desc.trace(value, &(cadre_tracer){.declared = former->desc.target, .members = &is});
    return cdr_hasher_result(&was) == cdr_hasher_result(&is);
}

/* The hook runs once for each archetype that its type declares. The first of those runs also checks
 * the members, and hears of strangers. */
void cadre_trace_family(cadre_tracer *tracer, const char *members, cadre_family_ref *references,
    size_t count)
{
    if (!tracer || count == 0)
        return;
    if (!members || !references) {
        tracer->stray = true;
        return;
    }
    if (tracer->members) {
        link_hash_members(tracer, members, references, count);
        return;
    }
    const cdr_link *const link = tracer->link;
    const char *declared = tracer->declared;
    cdr_name name;
    const bool first = cdr_names_next(&declared, &name) && cdr_name_is(name, link->target_name);
    uint32_t own = CDR_NONE, size = 0;
    for (; cdr_names_next(&members, &name); size++) {
        if (own == CDR_NONE && cdr_name_is(name, link->target_name))
            own = size;
        tracer->stray |= first && cdr_names_position(tracer->declared, name) == CDR_NONE;
    }
    for (cadre_family_ref *pair = references; pair < references + count; pair++) {
        if (pair->slot != 0 && pair->member >= size && first)
            link_show_stranger(tracer, pair);
        else if (pair->slot != 0 && pair->member < size && pair->member == own)
            link_show(tracer, link, pair);
    }
}

/* Takes the step at `depth`, and all after it. */
static void link_descend(const cdr_link *link, uint32_t depth, unsigned char *value,
    cadre_tracer *tracer)
{
    const cdr_link_step *const step = &link->steps[depth];
    cadre_list many = {.items = value + step->offset, .count = step->count};
    if (step->kind == CDR_STEP_TRACE) {
        tracer->declared = step->type->desc.target;
        step->type->desc.trace(many.items, tracer);
        return;
    }
    if (step->kind == CDR_STEP_LIST)
        many = cdr_list_head(many.items);
    const size_t size = step->type->desc.size;
    unsigned char *item = many.items;
    if (depth + 1 != link->step_count) {
        for (size_t i = 0; i < many.count; i++, item += size)
            link_descend(link, depth + 1, item, tracer);
    } else if (tracer->manner == LINK_AS_THEY_LIE) {
        for (size_t i = 0; i < many.count; i++, item += size)
            tracer->visit(tracer->context, link, (uint32_t *)(void *)(item + link->offset));
    } else {
        for (size_t i = 0; i < many.count; i++, item += size)
            link_arrive(tracer, item);
    }
}

static inline bool link_follow_in(link_manner manner, const cdr_link *link, void *value,
    cdr_link_visitor *visit, void *context)
{
    cadre_tracer tracer = {.link = link,
        .visit = visit,
        .context = context,
        .manner = link->members != 0 ? manner : LINK_AS_THEY_LIE};
    if (cdr_link_is_single(link))
        link_arrive(&tracer, value);
    else
        link_descend(link, 0, value, &tracer);
    return !tracer.stray;
}

CDR_NOINLINE bool cdr_link_follow(const cdr_link *link, void *value, cdr_link_visitor *visit,
    void *context)
{
    return link_follow_in(LINK_ONE_MEMBER, link, value, visit, context);
}

CDR_NOINLINE bool cdr_lead_follow(const cdr_link *lead, void *value, cdr_link_visitor *visit,
    void *context)
{
    return link_follow_in(LINK_EACH_MEMBER, lead, value, visit, context);
}

void cdr_lead_each_pair(const cdr_link *lead, void *value, cdr_link_visitor *visit, void *context)
{
    (void)link_follow_in(LINK_AS_THEY_LIE, lead, value, visit, context);
}

static void link_note_first(void *context, const cdr_link *link, uint32_t *slot)
{
    cadre_family_ref *const first = context;
    if (first->slot == 0)
        *first = (cadre_family_ref){*slot, link->member};
}

cadre_family_ref cdr_lead_first(const cdr_link *lead, const void *value)
{
    cadre_family_ref first = {0, 0};
    (void)cdr_lead_each(lead, (void *)value, link_note_first, &first);
    return first;
}

typedef struct link_tally {
    uint32_t target, count;
} link_tally;

static void link_tally_slot(void *context, const cdr_link *link, uint32_t *slot)
{
    (void)link;
    link_tally *const tally = context;
    tally->count += *slot == tally->target;
}

uint32_t cdr_link_count(const cdr_link *link, const void *value, uint32_t target)
{
    link_tally tally = {target, 0};
    (void)cdr_link_each(link, (void *)value, link_tally_slot, &tally);
    return tally.count;
}

static void link_gather(void *context, const cdr_link *link, uint32_t *slot)
{
    uint32_t **const next = context;
    *(*next)++ = slot[0];
    if (link->members != 0)
        *(*next)++ = slot[1];
}

void cdr_links_gather(const cdr_links *links, const void *value, uint32_t *slots)
{
    for (uint32_t i = 0; i < links->count; i += cdr_link_span(&links->items[i])) {
        const cdr_link *const link = &links->items[i];
        if (cdr_link_is_direct(link)) {
            *slots++ = cdr_link_read(link, value);
        } else if (cdr_link_is_single(link)) {
            memcpy(slots, (const unsigned char *)value + link->offset, sizeof(cadre_family_ref));
            slots += 2;
        } else if (link->fixed > 0) {
            cdr_lead_each_pair(link, (void *)value, link_gather, &slots);
        }
    }
}

typedef struct link_builder {
    cdr_arena *arena;
    const char *const *targets;
    uint32_t target_count;
    bool forced;
    cdr_link_step steps[2 * CADRE_MAX_DEPTH]; /* each level adds at most two */
    CDR_ARRAY(cdr_link) links;
    cadre_error *error;
} link_builder;

#define LINK_NO_MEMORY(builder) CDR_NO_MEMORY((builder)->error, "listing a type's references")

static cadre_status link_add(link_builder *builder, cdr_link link, cdr_name target)
{
    if (link.owns && link.rule == CADRE_RESTRICT)
        return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA,
            "%s%s.owns contradicts CADRE_RESTRICT: deleting what is owned clears the reference, or "
            "deletes the owner",
            link.path, link.path[0] ? ": " : "");
    link.direct = link.step_count == 0 && link.members == 0;
    for (link.target = 0; link.target < builder->target_count; link.target++) {
        link.target_name = builder->targets[link.target];
        if (cdr_name_is(target, link.target_name))
            return CDR_PUSH(builder->arena->allocator, &builder->links, link)
                       ? CADRE_OK
                       : LINK_NO_MEMORY(builder);
    }
    cdr_nearest nearest = cdr_nearest_to(target.text, target.length);
    for (uint32_t i = 0; i < builder->target_count; i++)
        cdr_nearest_offer(&nearest, builder->targets[i]);
    cdr_error_set(builder->error, CADRE_ERROR_UNKNOWN,
        "it refers to archetype '%.*s', which the schema lacks", (int)target.length, target.text);
    cdr_nearest_suggest(&nearest, builder->error);
    return CADRE_ERROR_UNKNOWN;
}

/* Adds a link for each archetype that a reference or a trace hook may name. They share steps. */
static cadre_status link_add_targets(link_builder *builder, cdr_link link, const cdr_type *type)
{
    cdr_link_step *const steps = CDR_ARENA_NEW(builder->arena, cdr_link_step, link.step_count);
    if (!steps)
        return LINK_NO_MEMORY(builder);
    link.steps = memcpy(steps, builder->steps, link.step_count * sizeof *steps);
    link.members = type->member_count;
    for (; link.member < link.members; link.member++)
        CDR_TRY(link_add(builder, link, cdr_name_of(type->members[link.member].name)));
    if (link.members != 0)
        return CADRE_OK;
    if (!type->desc.trace)
        return link_add(builder, link, cdr_name_of(type->desc.target));

    const uint32_t first = builder->links.count;
    const char *rest = type->desc.target;
    cdr_name target;
    while (cdr_names_next(&rest, &target)) {
        bool repeated = false;
        for (uint32_t i = first; i < builder->links.count; i++)
            repeated |= cdr_name_is(target, builder->links.items[i].target_name);
        if (!repeated)
            CDR_TRY(link_add(builder, link, target));
    }
    return CADRE_OK;
}

/* `link` with one more step, which starts at its present offset. A count of 0 leaves the value. */
static cdr_link link_step(link_builder *builder, cdr_link link, cdr_link_step step)
{
    step.offset = link.offset;
    builder->steps[link.step_count++] = step;
    link.offset = 0;
    link.fixed *= step.count;
    return link;
}

/* `link` describes the way to a value of `type`. */
static cadre_status link_walk(link_builder *builder, const cdr_type *type, cdr_link link)
{
    const cadre_type *const desc = &type->desc;
    const cdr_type_kind *const kind = cdr_kind_of(desc);
    if (kind->strong)
        return link_add_targets(builder, link, type);
    if (kind->opaque) {
        const cdr_link_step step = {.kind = CDR_STEP_TRACE, .type = type};
        return link_add_targets(builder, link_step(builder, link, step), type);
    }
    if (kind->has_element) {
        const cdr_link_step step = {.kind = CDR_STEP_LIST, .type = cdr_type_of(desc->element)};
        return link_walk(builder, step.type, link_step(builder, link, step));
    }
    for (uint32_t i = 0; i < desc->field_count; i++) {
        const cadre_field *const field = &desc->fields[i];
        const cdr_link_step step = {CDR_STEP_ARRAY, 0, field->count, cdr_type_of(field->type)};
        if (!step.type->references)
            continue;
        cdr_link inner = link;
        inner.path = cdr_arena_format(builder->arena, "%s%s%s", link.path, link.path[0] ? "." : "",
            field->name);
        if (!inner.path)
            return LINK_NO_MEMORY(builder);
        if (field->owns && !builder->forced) {
            inner.owns = true;
            inner.rule = CADRE_CLEAR;
        }
        if (field->on_delete != CADRE_INHERIT && !builder->forced)
            inner.rule = field->on_delete;
        inner.offset += field->offset;
        CDR_TRY(link_walk(builder, step.type,
            field->count ? link_step(builder, inner, step) : inner));
    }
    return CADRE_OK;
}

cadre_status cdr_links_build(cdr_links *links, cdr_arena *arena, const cdr_type *type,
    cadre_rule rule, bool owns, bool forced, const char *const *targets, uint32_t target_count,
    cadre_error *error)
{
    *links = (cdr_links){0};
    if (!type || !type->references)
        return CADRE_OK;
    link_builder builder = {.arena = arena,
        .targets = targets,
        .target_count = target_count,
        .forced = forced,
        .error = error};
    if (rule == CADRE_INHERIT)
        rule = owns ? CADRE_CLEAR : CADRE_RESTRICT;
    const cdr_link start = {.path = "", .rule = rule, .fixed = 1, .owns = owns};
    cadre_status status = link_walk(&builder, type, start);
    cdr_link *const items = CDR_ARENA_NEW(arena, cdr_link, builder.links.count);
    if (status == CADRE_OK && !items)
        status = LINK_NO_MEMORY(&builder);
    for (uint32_t i = 0; status == CADRE_OK && i < builder.links.count; i++) {
        items[links->count++] = builder.links.items[i];
        if (items[i].member == 0)
            links->fixed += items[i].fixed * (items[i].members != 0 ? 2 : 1);
        links->owns |= items[i].owns;
    }
    links->items = items;
    bool single = true;
    for (uint32_t i = 0; i < links->count; i++) {
        single &= cdr_link_is_single(&items[i]);
        links->pairs = single && (links->pairs || items[i].members != 0);
    }
    CDR_ARRAY_FREE(arena->allocator, &builder.links);
    return status;
}

cadre_status cdr_links_refuse_owning(const cdr_links *links, cadre_error *error)
{
    for (uint32_t i = 0; i < links->count; i++) {
        if (links->items[i].owns)
            return CDR_FAIL(error, CADRE_ERROR_SCHEMA,
                "its field '%s' has .owns, but only an entity can be an owner",
                links->items[i].path);
    }
    return CADRE_OK;
}
