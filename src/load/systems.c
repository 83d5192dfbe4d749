/* Which saved system each of the model's is, where its default name does not say.
 *
 * "update" and "update#2" may have been added in the other order when the save was made, or one of
 * them not at all. See schema/namesakes.h. */
#include "load/load.h"
#include "schema/namesakes.h"

typedef struct systems_job {
    cdr_loader *loader;
    const cdr_model *model;
    const cdr_system_entry *entries; /* by the model's indexes */
    cdr_pairing *flags;
    uint64_t *outlines; /* of the saved systems, by flag */
    cdr_name_index stems;
} systems_job;

/* The spaces of `stems`. Most stems are in none but the first, and need no search. */
enum {
    SYSTEMS_FIRST,    /* the first of the model's systems with that stem */
    SYSTEMS_NAMESAKE, /* one that is a namesake */
    SYSTEMS_NUMBERED  /* a saved system whose name is the stem and a number */
};

static bool systems_knows(const systems_job *job, uint32_t space, const char *stem)
{
    return cdr_name_index_find(&job->stems, space, cdr_name_of(stem)) != CDR_NONE;
}

/* A system on one side of the pairing. */
typedef struct systems_member {
    uint32_t flag;
    uint64_t outline;
} systems_member;

/* The systems of one stem, in the order in which they were added. */
typedef struct systems_side {
    systems_member *members;
    uint32_t count;
    cdr_pair *pairs; /* by flag */
} systems_side;

/* Whether a name is the stem, or the stem with a number. */
static bool systems_has_stem(const char *name, const char *stem)
{
    const size_t length = strlen(stem);
    if (!name || strncmp(name, stem, length) != 0)
        return false;
    name += length;
    return !*name || (name[0] == '#' && name[1] && !name[1 + strspn(name + 1, "0123456789")]);
}

static cdr_pair *systems_wanted(const systems_job *job, uint32_t system)
{
    return &job->flags->wanted[job->model->systems[system].disabled];
}

static void systems_part(const systems_job *job, cdr_pair *wanted)
{
    if (wanted->partner != CDR_NONE)
        job->flags->saved[wanted->partner].partner = CDR_NONE;
    wanted->partner = CDR_NONE;
    wanted->displaced = true;
}

static void systems_join(const systems_job *job, uint32_t wanted, uint32_t saved)
{
    job->flags->wanted[wanted].partner = saved;
    job->flags->saved[saved].partner = wanted;
}

static uint32_t systems_saved_as(const systems_job *job, const char *name)
{
    return cdr_pairing_find(job->flags, cdr_name_of(name));
}

/* A system was saved as "bundle.name" if it had a namesake then. */
static cadre_status systems_find_qualified(const systems_job *job, uint32_t system)
{
    const cdr_system_entry *const entry = &job->entries[system];
    const char *const stem =
        cdr_arena_format(&job->loader->arena, "%s.%s", entry->bundle, entry->stem);
    if (!stem)
        return CDR_NO_MEMORY(job->loader->error, "loading");
    const uint32_t first =
        systems_knows(job, SYSTEMS_NUMBERED, stem) ? 0 : systems_saved_as(job, stem);
    for (uint32_t i = first; i < job->flags->saved_count; i++) {
        const cdr_pair *const saved = &job->flags->saved[i];
        if (saved->partner == CDR_NONE && systems_has_stem(saved->name, stem)) {
            systems_part(job, systems_wanted(job, system));
            systems_join(job, job->model->systems[system].disabled, i);
            break;
        }
    }
    return CADRE_OK;
}

/* A save that has each of a system's renamed namesakes under its numbered name was made by release
 * 1.0. Its order is all that it says of them, and it must open. */
static void systems_find_numbered(const systems_job *job, uint32_t system)
{
    const cdr_system_entry *const entry = &job->entries[system];
    for (uint32_t i = 0; i < job->model->system_count; i++) {
        const cdr_system_entry *const other = &job->entries[i];
        if (other->numbered && strcmp(other->desc.name, entry->desc.name) == 0 &&
            (systems_saved_as(job, other->numbered) == CDR_NONE || other->options.alias))
            return;
    }
    const uint32_t saved = systems_saved_as(job, entry->numbered);
    if (job->flags->saved[saved].partner != CDR_NONE)
        systems_part(job, &job->flags->wanted[job->flags->saved[saved].partner]);
    systems_part(job, systems_wanted(job, system));
    systems_join(job, job->model->systems[system].disabled, saved);
}

/* Whether a system has the stem, and no partner by some other name, such as an alias. */
static bool systems_is_open(const systems_job *job, uint32_t system, const char *stem)
{
    const uint32_t partner = systems_wanted(job, system)->partner;
    return job->entries[system].stem && !job->entries[system].options.observer &&
           strcmp(job->entries[system].stem, stem) == 0 &&
           (partner == CDR_NONE ||
               strcmp(job->flags->saved[partner].name, job->model->systems[system].name) == 0);
}

/* Fills both sides. Returns whether the model has different systems among them, or the save may
 * have. Additions of one system can differ in outline too, so names stand while all are found. */
static bool systems_gather(const systems_job *job, const char *stem, systems_side *wanted,
    systems_side *saved)
{
    const cdr_model *const model = job->model;
    bool namesakes = false, varied = false, lost = false;
    wanted->count = saved->count = 0;
    for (uint32_t i = 0; i < model->system_count; i++) {
        if (!systems_is_open(job, i, stem))
            continue;
        wanted->members[wanted->count++] =
            (systems_member){model->systems[i].disabled, model->systems[i].outline};
        namesakes |= model->systems[i].namesake;
    }
    for (uint32_t i = 0; i < job->flags->saved_count; i++) {
        const cdr_pair *const pair = &saved->pairs[i];
        if (!systems_has_stem(pair->name, stem) ||
            (pair->partner != CDR_NONE &&
                !systems_is_open(job, model->cells[pair->partner].system, stem)))
            continue;
        const uint64_t outline = job->outlines[i];
        saved->members[saved->count++] = (systems_member){i, outline};
        varied |= outline != saved->members[0].outline;
        lost |= pair->partner == CDR_NONE;
    }
    return namesakes || (varied && lost);
}

/* Leaves those without a partner. Returns whether any of them keeps state. */
static bool systems_keep_single(systems_side *side)
{
    uint32_t count = 0;
    bool state = false;
    for (uint32_t i = 0; i < side->count; i++) {
        if (side->pairs[side->members[i].flag].partner != CDR_NONE)
            continue;
        state |= side->members[i].outline != 0;
        side->members[count++] = side->members[i];
    }
    side->count = count;
    return state;
}

static cadre_status systems_refuse(const systems_job *job, const systems_side *wanted,
    const systems_side *saved)
{
    cadre_error *const error = job->loader->error;
    cdr_error_set(error, CADRE_ERROR_INCOMPATIBLE, "cannot tell whose state was saved as ");
    for (uint32_t i = 0; i < saved->count; i++)
        cdr_error_append(error, "%s'%s'", i ? " and " : "",
            saved->pairs[saved->members[i].flag].name);
    for (uint32_t i = 0; i < wanted->count; i++) {
        cdr_error_append(error, "%s", i ? " or of " : ": that of the system ");
        cdr_system_identify(&job->entries[job->model->cells[wanted->members[i].flag].system],
            error);
    }
    cdr_error_append(error, "; give each a '.name' of its own, and its saved name as '.alias'");
    return CADRE_ERROR_INCOMPATIBLE;
}

/* Pairs by outline, and among equal ones by order. One that is left on each side has changed. */
static cadre_status systems_pair_by_outline(const systems_job *job, systems_side *wanted,
    systems_side *saved)
{
    for (uint32_t i = 0; i < wanted->count; i++)
        systems_part(job, &wanted->pairs[wanted->members[i].flag]);
    for (uint32_t i = 0; i < wanted->count; i++) {
        for (uint32_t j = 0; j < saved->count; j++) {
            if (saved->members[j].outline == wanted->members[i].outline &&
                saved->pairs[saved->members[j].flag].partner == CDR_NONE) {
                systems_join(job, wanted->members[i].flag, saved->members[j].flag);
                break;
            }
        }
    }
    const bool needed = systems_keep_single(wanted), offered = systems_keep_single(saved);
    if (wanted->count == 1 && saved->count == 1)
        systems_join(job, wanted->members[0].flag, saved->members[0].flag);
    else if (needed && offered)
        return systems_refuse(job, wanted, saved);
    return CADRE_OK;
}

/* State that was saved under a plain name may be that of any system that now has its bundle's in
 * front, since these have one outline. */
static cadre_status systems_check_qualified(const systems_job *job, const char *name,
    systems_side *wanted, systems_side *saved)
{
    const cdr_model *const model = job->model;
    bool qualified = false;
    wanted->count = saved->count = 0;
    for (uint32_t i = 0; i < model->system_count; i++) {
        const cdr_system_entry *const entry = &job->entries[i];
        if (!entry->stem || entry->options.observer || strcmp(entry->desc.name, name) != 0)
            continue;
        const bool plain = strcmp(entry->stem, name) == 0;
        const bool single = systems_wanted(job, i)->partner == CDR_NONE;
        if (!plain && !single)
            return CADRE_OK; /* the save knows them apart, or an alias does */
        qualified |= !plain;
        wanted->members[wanted->count++].flag = model->systems[i].disabled;
    }
    for (uint32_t i = 0; qualified && i < job->flags->saved_count; i++) {
        const cdr_pair *const pair = &saved->pairs[i];
        const bool settled = pair->partner != CDR_NONE &&
                             !systems_is_open(job, model->cells[pair->partner].system, name);
        if (!settled && systems_has_stem(pair->name, name) && job->outlines[i] != 0)
            saved->members[saved->count++].flag = i;
    }
    return saved->count != 0 ? systems_refuse(job, wanted, saved) : CADRE_OK;
}

/* Where every saved system has found its name, and no name is shared, there is nothing to doubt. */
static bool systems_in_doubt(const systems_job *job)
{
    bool doubt = false;
    for (uint32_t i = 0; i < job->model->system_count; i++) {
        const cdr_system_entry *const entry = &job->entries[i];
        doubt |= job->model->systems[i].namesake ||
                 (entry->stem && entry->bundle && systems_wanted(job, i)->partner == CDR_NONE);
    }
    for (uint32_t i = 0; i < job->flags->saved_count; i++)
        doubt |= job->flags->saved[i].name && job->flags->saved[i].partner == CDR_NONE;
    return doubt;
}

static bool systems_index_stems(systems_job *job)
{
    cdr_arena *const arena = &job->loader->arena;
    for (uint32_t i = 0; i < job->model->system_count; i++) {
        if (!job->entries[i].stem)
            continue;
        const cdr_name stem = cdr_name_of(job->entries[i].stem);
        if (!cdr_name_index_add(&job->stems, arena, SYSTEMS_FIRST, stem, i) ||
            (job->model->systems[i].namesake &&
                !cdr_name_index_add(&job->stems, arena, SYSTEMS_NAMESAKE, stem, i)))
            return false;
    }
    for (uint32_t i = 0; i < job->flags->saved_count; i++) {
        const char *const name = job->flags->saved[i].name;
        const char *const mark = name ? strrchr(name, '#') : NULL;
        if (mark && !cdr_name_index_add(&job->stems, arena, SYSTEMS_NUMBERED,
                        (cdr_name){name, (size_t)(mark - name)}, i))
            return false;
    }
    return true;
}

static void systems_outline_saved(const systems_job *job)
{
    const cdr_image *const image = job->loader->image;
    for (const cdr_image_cell *cell = image->cells; cell < image->cells + image->cell_count;
         cell++) {
        for (const char *owner = cell->name; owner; owner = cdr_outline_next_owner(owner)) {
            const uint32_t flag = systems_saved_as(job, owner);
            if (flag != CDR_NONE)
                job->outlines[flag] +=
                    cdr_outline_of_cell(owner, cell->kind, cell->name, cell->type);
        }
    }
}

cadre_status cdr_load_map_namesakes(cdr_loader *loader, cdr_pairing *flags)
{
    const cdr_model *const model = loader->mapper.model;
    systems_job job = {
        .loader = loader, .model = model, .entries = model->schema->systems.items, .flags = flags};
    if (!systems_in_doubt(&job))
        return CADRE_OK;
    systems_side wanted = {
        CDR_ARENA_NEW(&loader->arena, systems_member, model->system_count), 0, flags->wanted};
    systems_side saved = {
        CDR_ARENA_NEW(&loader->arena, systems_member, flags->saved_count), 0, flags->saved};
    job.outlines = CDR_ARENA_NEW(&loader->arena, uint64_t, flags->saved_count);
    if (!wanted.members || !saved.members || !job.outlines || !systems_index_stems(&job))
        return CDR_NO_MEMORY(loader->error, "loading");
    systems_outline_saved(&job);
    for (uint32_t i = 0; i < model->system_count; i++) {
        const cdr_system_entry *const entry = &job.entries[i];
        if (entry->numbered)
            systems_find_numbered(&job, i);
        if (entry->stem && entry->bundle && systems_is_open(&job, i, entry->stem))
            CDR_TRY(systems_find_qualified(&job, i));
    }
    for (uint32_t i = 0; i < model->system_count; i++) {
        const cdr_system_entry *const entry = &job.entries[i];
        if (!entry->stem ||
            cdr_name_index_find(&job.stems, SYSTEMS_FIRST, cdr_name_of(entry->stem)) != i)
            continue;
        if (strcmp(entry->stem, entry->desc.name) != 0)
            CDR_TRY(systems_check_qualified(&job, entry->desc.name, &wanted, &saved));
        const bool shared = systems_knows(&job, SYSTEMS_NAMESAKE, entry->stem) ||
                            systems_knows(&job, SYSTEMS_NUMBERED, entry->stem);
        if (shared && systems_gather(&job, entry->stem, &wanted, &saved))
            CDR_TRY(systems_pair_by_outline(&job, &wanted, &saved));
    }
    return CADRE_OK;
}
