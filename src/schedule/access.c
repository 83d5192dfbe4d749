#include "schedule/access.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct access_walk {
    const cdr_model *model;
    const cadre_system_options *options;
    const cadre_allocator *allocator;
    cdr_claim_array *claims;
    bool pinned, failed;
} access_walk;

/* Some of an isotope's keys; with a count of 0, all of them. Other components ignore it. */
typedef struct access_keys {
    const uint32_t *items;
    uint32_t count;
} access_keys;

static void access_add(access_walk *walk, cdr_claim claim)
{
    if (!CDR_PUSH(walk->allocator, walk->claims, claim))
        walk->failed = true;
}

static void access_whole(access_walk *walk, cdr_resource resource, uint32_t index, uint8_t mode,
    const char *use)
{
    access_add(walk, (cdr_claim){resource, index, 0, false, mode, use});
}

static void access_column(access_walk *walk, cdr_resource resource, uint32_t component,
    access_keys keys, uint8_t mode, const char *use)
{
    if (!walk->model->components[component].isotope || keys.count == 0) {
        access_whole(walk, resource, component, mode, use);
        return;
    }
    access_whole(walk, resource, component,
        mode == CDR_CLAIM_WRITE ? CDR_CLAIM_WRITE_SOME : CDR_CLAIM_READ_SOME, use);
    for (uint32_t i = 0; i < keys.count; i++)
        access_add(walk, (cdr_claim){resource, component, keys.items[i], true, mode, use});
}

/* A reference that was written is checked against its target's live set. */
static void access_targets(access_walk *walk, const cdr_links *links)
{
    for (uint32_t i = 0; i < links->count; i++)
        access_whole(walk, CDR_RESOURCE_ENTITIES, links->items[i].target, CDR_CLAIM_READ,
            "reference check");
}

/* The check of owners may read and record anywhere in the archetype's estate. */
static void access_owners(access_walk *walk, uint32_t archetype)
{
    const uint32_t estate = walk->model->archetypes[archetype].estate;
    if (estate != CDR_NONE)
        access_whole(walk, CDR_RESOURCE_OWNERS, estate, CDR_CLAIM_WRITE, "ownership check");
}

static void access_values(access_walk *walk, uint32_t component, access_keys keys, uint8_t mode,
    const char *use)
{
    access_column(walk, CDR_RESOURCE_VALUES, component, keys, mode, use);
    access_column(walk, CDR_RESOURCE_PRESENCE, component, keys, CDR_CLAIM_READ, use);
    if (mode != CDR_CLAIM_WRITE)
        return;
    const cdr_component_model *const model = &walk->model->components[component];
    access_targets(walk, &model->links);
    if (model->links.owns)
        access_owners(walk, model->archetype);
}

static void access_component(access_walk *walk, const cdr_term_model *term, uint8_t mode)
{
    const cdr_term_kind *const kind = term->kind;
    const cdr_component_model *const component = &walk->model->components[term->component];
    const access_keys keys = kind->all_keys
                                 ? (access_keys){walk->options->keys, walk->options->key_count}
                                 : (access_keys){&term->key, 1};
    /* A tracker's hidden columns need no claim: no other system knows of them. */
    if ((kind->reads | kind->writes) & CDR_VALUES)
        access_values(walk, term->component, keys, mode, kind->use);
    else
        access_column(walk, CDR_RESOURCE_PRESENCE, term->component, keys, CDR_CLAIM_READ,
            kind->use);
    /* The reverse index is as long as the target's table. */
    const cdr_link *const lead =
        term->link != CDR_NONE ? &component->links.items[term->link] : NULL;
    for (uint32_t i = 0; lead && i < cdr_link_span(lead); i++)
        access_whole(walk, CDR_RESOURCE_ENTITIES, lead[i].target, CDR_CLAIM_READ, kind->use);
    /* What is required stays present, but a default isotope may gain a key. */
    if (!(kind->writes & CDR_PRESENCE) || (component->required && !component->isotope))
        return;
    access_column(walk, CDR_RESOURCE_PRESENCE, term->component, keys, CDR_CLAIM_WRITE, kind->use);
    /* Adding it without a value runs its initializer. */
    const cdr_initializer *const initializer = component->initializer;
    for (uint32_t i = 1; initializer && i < initializer->desc->term_count; i++)
        access_values(walk, initializer->components[i], (access_keys){0}, CDR_CLAIM_READ,
            "initializer");
}

/* Every term on an archetype reads its entities, so writing them needs no claim on each column. It
 * may set any of them, though, and each reference in those is checked. */
static void access_archetype(access_walk *walk, const cdr_term_model *term)
{
    const cdr_archetype_model *const archetype = &walk->model->archetypes[term->archetype];
    access_whole(walk, CDR_RESOURCE_ENTITIES, term->archetype, CDR_CLAIM_READ, "use");
    if (!(term->kind->writes & CDR_ENTITIES))
        return;
    access_whole(walk, CDR_RESOURCE_ENTITIES, term->archetype, CDR_CLAIM_WRITE, term->kind->use);
    access_owners(walk, term->archetype);
    for (uint32_t i = 0; i < archetype->user_count; i++)
        access_targets(walk, &walk->model->components[archetype->first_component + i].links);
}

static void access_cell(access_walk *walk, const cdr_term_model *term, uint8_t mode)
{
    const cdr_cell_model *const cell = &walk->model->cells[term->cell];
    access_whole(walk, CDR_RESOURCE_CELL, term->cell, mode, term->kind->use);
    if (mode == CDR_CLAIM_WRITE)
        access_targets(walk, &cell->links);
    walk->pinned |= cell->pinned;
}

static void access_term(access_walk *walk, const cdr_term_model *term)
{
    const uint8_t mode = term->kind->writes & CDR_VALUES ? CDR_CLAIM_WRITE : CDR_CLAIM_READ;
    if (term->archetype != CDR_NONE)
        access_archetype(walk, term);
    if (term->component != CDR_NONE)
        access_component(walk, term, mode);
    if (term->cell != CDR_NONE)
        access_cell(walk, term, mode);
    for (uint32_t i = 0; i < term->term_count; i++)
        access_term(walk, &term->terms[i]);
}

static void access_system(access_walk *walk, const cdr_system_model *system)
{
    if (system->archetype != CDR_NONE)
        access_whole(walk, CDR_RESOURCE_ENTITIES, system->archetype, CDR_CLAIM_READ, "use");
    for (uint32_t i = 0; system->visited && i < walk->model->families[system->family].member_count;
         i++) {
        if (system->visited[i] != CDR_NONE)
            access_whole(walk, CDR_RESOURCE_ENTITIES, system->visited[i], CDR_CLAIM_READ, "use");
    }
    for (uint32_t i = 0; i < system->desc->term_count; i++)
        access_term(walk, &system->terms[i]);
}

static int access_compare_things(const cdr_claim *a, const cdr_claim *b)
{
    if (a->resource != b->resource)
        return a->resource < b->resource ? -1 : 1;
    if (a->index != b->index)
        return a->index < b->index ? -1 : 1;
    if (a->keyed != b->keyed)
        return a->keyed ? 1 : -1;
    return (a->key > b->key) - (a->key < b->key);
}

/* The strongest claim on a thing comes first, and ties do not depend on the C library's sort. */
static int access_compare_claims(const void *left, const void *right)
{
    const cdr_claim *const a = left;
    const cdr_claim *const b = right;
    const int order = access_compare_things(a, b);
    if (order != 0)
        return order;
    return a->modes != b->modes ? b->modes - a->modes : strcmp(a->use, b->use);
}

bool cdr_access_gather(cdr_access *access, cdr_claim_array *claims,
    const cadre_allocator *allocator, const cdr_model *model, uint32_t system)
{
    const cdr_system_model *const own = &model->systems[system];
    access_walk walk = {model, own->options, allocator, claims, own->options->pinned, false};
    *access = (cdr_access){.first = claims->count};
    access_system(&walk, own);
    if (own->condition != CDR_NONE)
        access_system(&walk, &model->systems[own->condition]);
    /* Pinned systems have effects outside the world, so they keep their order. */
    if (walk.pinned)
        access_whole(&walk, CDR_RESOURCE_CALLER, 0, CDR_CLAIM_WRITE, "pinned");
    access->pinned = walk.pinned;
    const uint32_t gathered = claims->count - access->first;
    if (walk.failed || gathered == 0)
        return !walk.failed;

    cdr_claim *const items = claims->items + access->first;
    qsort(items, gathered, sizeof *items, access_compare_claims);
    for (uint32_t i = 0; i < gathered; i++) {
        const cdr_claim claim = items[i];
        if (access->count > 0 && access_compare_things(&items[access->count - 1], &claim) == 0)
            items[access->count - 1].modes |= claim.modes;
        else
            items[access->count++] = claim;
    }
    claims->count = access->first + access->count;
    return true;
}

static bool access_disturbs(uint8_t writer, uint8_t other)
{
    return (writer & CDR_CLAIM_WRITE) ||
           ((writer & CDR_CLAIM_WRITE_SOME) && (other & CDR_CLAIM_READ));
}

bool cdr_access_conflict(const cdr_claim *claims, const cdr_access *a, const cdr_access *b,
    cdr_claim reason[2])
{
    for (uint32_t i = 0, j = 0; i < a->count && j < b->count;) {
        const cdr_claim *const left = &claims[a->first + i];
        const cdr_claim *const right = &claims[b->first + j];
        const int order = access_compare_things(left, right);
        if (order == 0 && (access_disturbs(left->modes, right->modes) ||
                              access_disturbs(right->modes, left->modes))) {
            reason[0] = *left;
            reason[1] = *right;
            return true;
        }
        i += order <= 0;
        j += order >= 0;
    }
    return false;
}

cdr_claim_words cdr_claim_describe(const cdr_model *model, const cdr_claim *claim)
{
    cdr_claim_words words = {.name = "", .component = ""};
    const char *lead = "";
    switch (claim->resource) {
    case CDR_RESOURCE_VALUES:
    case CDR_RESOURCE_PRESENCE: {
        const cdr_component_model *const component = &model->components[claim->index];
        lead = claim->resource == CDR_RESOURCE_PRESENCE ? "presence of" : "";
        words.name = model->archetypes[component->archetype].name;
        words.component = component->desc.name;
        if (claim->keyed)
            (void)snprintf(words.key, sizeof words.key, "[%u]", (unsigned)claim->key);
        break;
    }
    case CDR_RESOURCE_CELL:
        lead = cdr_cell_kind_name(model->cells[claim->index].kind);
        words.name = model->cells[claim->index].name;
        break;
    case CDR_RESOURCE_ENTITIES:
        lead = "entities of";
        words.name = model->archetypes[claim->index].name;
        break;
    case CDR_RESOURCE_OWNERS: {
        const cdr_archetype_model *owned = model->archetypes;
        while (owned->estate != claim->index || !owned->ownable)
            owned++;
        lead = "owners of";
        words.name = owned->name;
        break;
    }
    case CDR_RESOURCE_CALLER:
        words.name = "the calling thread";
        break;
    }
    (void)snprintf(words.lead, sizeof words.lead, "%s%s", lead, *lead ? " " : "");
    return words;
}
