#include "store/circles.h"

#include "store/component.h"

/* How far up a search goes before it first looks down. Most entities are not that deep. */
#define CIRCLE_FIRST_STEPS 16U

enum {
    CIRCLE_ON_THE_WAY = 1,
    CIRCLE_SEARCHED = 2
};

static bool circle_same(cdr_resident a, cdr_resident b)
{
    return a.table == b.table && a.slot == b.slot;
}

typedef struct circle_count {
    cdr_store *store;
    cdr_estate *estate;
    cdr_resident holder;
    uint64_t left; /* how many more references it may meet */
} circle_count;

static void circle_count_part(void *context, const cdr_link *link, uint32_t *slot)
{
    circle_count *const count = context;
    if (count->left == 0)
        return;
    count->left--;
    const cdr_resident part = cdr_target_of(count->store, link, *slot);
    const cdr_owner *const owner = part.table->model->owns ? cdr_owner_of(part) : NULL;
    if (owner && circle_same(cdr_owner_entity(count->store, owner), count->holder) &&
        !CDR_PUSH(&count->store->allocator, &count->estate->below, part))
        count->left = 0;
}

static bool circle_has_open_row(cdr_resident entity)
{
    for (uint32_t i = 0; i < entity.table->owning_count; i++) {
        const cdr_component *const component = entity.table->owning[i];
        for (uint32_t key = 0; key < component->columns.count; key++) {
            if (cdr_row_is_open(component->columns.items[key], entity.slot))
                return true;
        }
    }
    return false;
}

/* Whether `top` is known to own fewer than `limit` entities in all. Without memory it is not. */
static bool circle_owns_fewer(cdr_resident top, uint64_t limit, bool settled)
{
    cdr_estate *const estate = top.table->estate;
    circle_count count = {top.table->store, estate, top, limit};
    for (estate->below.count = 0;; count.holder = estate->below.items[--estate->below.count]) {
        if (!settled && estate->opened && circle_has_open_row(count.holder))
            return false;
        cdr_owning_each_of(count.holder, circle_count_part, &count);
        if (count.left == 0 || estate->below.count == 0)
            return count.left != 0;
    }
}

bool cdr_circle_would_close(cdr_resident holder, cdr_resident part, bool settled)
{
    if (!part.table->model->owns)
        return false;
    for (uint64_t steps = CIRCLE_FIRST_STEPS;; steps *= 2) {
        for (uint64_t step = 0; step < steps; step++) {
            if (circle_same(holder, part))
                return true;
            const cdr_owner *const owner = cdr_owner_of(holder);
            if (!owner)
                return false;
            holder = cdr_owner_entity(part.table->store, owner);
        }
        /* If the part lay further up, it would own all that the way has passed. */
        if (circle_owns_fewer(part, steps, settled))
            return false;
    }
}

/* Goes up from `part` while the records are `from`, and makes them `to`. Gives where it stopped. */
static cdr_resident circle_climb(cdr_resident part, unsigned from, unsigned to)
{
    for (cdr_owner *owner = cdr_owner_of(part); owner && owner->walk == from;
         owner = cdr_owner_of(part)) {
        owner->walk = to & 3;
        part = cdr_owner_entity(part.table->store, owner);
    }
    return part;
}

bool cdr_circle_search(cdr_resident *part)
{
    const cdr_resident end = circle_climb(*part, 0, CIRCLE_ON_THE_WAY);
    const cdr_owner *const owner = cdr_owner_of(end);
    const bool found = owner && owner->walk == CIRCLE_ON_THE_WAY;
    (void)circle_climb(*part, CIRCLE_ON_THE_WAY, CIRCLE_SEARCHED);
    if (found)
        *part = end;
    return found;
}

void cdr_circle_forget(cdr_resident part)
{
    (void)circle_climb(part, CIRCLE_SEARCHED, 0);
}

/* Each member of a circle both owns and is owned. */
static uint32_t circle_end_of_suspects(const cdr_table *table)
{
    return table->model->owns && table->owners ? table->end : 0;
}

cadre_status cdr_circles_refuse_any(const cdr_store *store, cadre_status status, cadre_error *error)
{
    const cdr_table *const end = store->tables + store->model->archetype_count;
    cdr_resident part = {NULL, 0};
    bool found = false;
    for (const cdr_table *table = store->tables; table < end; table++) {
        for (uint32_t slot = 1; !found && slot < circle_end_of_suspects(table); slot++) {
            part = (cdr_resident){table, slot};
            found = cdr_circle_search(&part);
        }
    }
    for (const cdr_table *table = store->tables; table < end; table++) {
        for (uint32_t slot = 1; slot < circle_end_of_suspects(table); slot++)
            cdr_circle_forget((cdr_resident){table, slot});
    }
    if (!found)
        return CADRE_OK;
    const cdr_owning_row row = cdr_recorded_row(part);
    (void)cdr_owner_refuse(&row, NULL, part, false, error);
    if (error)
        error->status = status;
    return status;
}

typedef struct circle_lookup {
    cdr_resident part;
    const cdr_link *link;
} circle_lookup;

static void circle_look_for(void *context, const cdr_link *link, uint32_t *slot)
{
    circle_lookup *const lookup = context;
    if (!lookup->link && *slot == lookup->part.slot &&
        link->target == lookup->part.table->model->index)
        lookup->link = link;
}

const cdr_link *cdr_owner_link(cdr_resident part)
{
    const cdr_owning_row row = cdr_recorded_row(part);
    const cdr_component *const component = cdr_owner_component(row.store, &row.as_owner);
    const cdr_column *const column = cdr_component_column(component, row.key);
    const void *const value = column ? cdr_column_find(column, row.as_owner.holder) : NULL;
    circle_lookup lookup = {part, NULL};
    if (value)
        cdr_owning_each(&component->model->links, value, circle_look_for, &lookup);
    return lookup.link;
}

/* `link` may be NULL. */
static void circle_name_row(cdr_owning_row row, const cdr_link *link, cadre_error *error)
{
    const cdr_owner *const owner = &row.as_owner;
    const cdr_component *const component = cdr_owner_component(row.store, owner);
    const cdr_table *const table = component->table;
    if (cdr_table_live(table, owner->holder))
        cdr_error_append(error, "%s %u's ", table->model->name, owner->holder);
    else
        cdr_error_append(error, "a new %s's ", table->model->name);
    cdr_error_append(error, "%s", component->model->desc.name);
    if (component->model->isotope)
        cdr_error_append(error, "[%u]", row.key);
    if (link && link->path[0] != '\0')
        cdr_error_append(error, ".%s", link->path);
}

cadre_status cdr_owner_refuse(const cdr_owning_row *row, const cdr_link *link, cdr_resident part,
    bool taken, cadre_error *error)
{
    const cdr_store *const store = row->store;
    const cadre_status status = taken ? CADRE_ERROR_REFERENCE : CADRE_ERROR_CYCLE;
    if (!error)
        return status;
    cdr_error_set(error, status, "%s", "");
    circle_name_row(*row, link ? link : cdr_owner_link(part), error);
    cdr_error_append(error, " cannot own %s %u", part.table->model->name, part.slot);
    const cdr_resident holder = cdr_owner_entity(store, &row->as_owner);
    if (!taken && circle_same(holder, part)) {
        cdr_error_append(error, ", which is itself");
        return status;
    }
    if (taken) {
        const cdr_resident other = cdr_owner_entity(store, cdr_owner_of(part));
        cdr_error_append(error, ", since ");
        circle_name_row(cdr_recorded_row(part), cdr_owner_link(part), error);
        cdr_error_append(error, " does");
        if (cdr_table_live(other.table, other.slot) && !cdr_table_alive(other.table, other.slot))
            cdr_error_append(error, " (a deleted owner must let go too)");
        return status;
    }
    cdr_resident below = holder;
    while (!circle_same(cdr_owner_entity(store, cdr_owner_of(below)), part))
        below = cdr_owner_entity(store, cdr_owner_of(below));
    cdr_error_append(error, ", since ");
    circle_name_row(cdr_recorded_row(below), cdr_owner_link(below), error);
    cdr_error_append(error, " owns %s%s %u", circle_same(below, holder) ? "" : "an owner of ",
        holder.table->model->name, holder.slot);
    return status;
}
