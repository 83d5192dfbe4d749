/* Namesakes: different systems with one default name, as when two modules each have an `update`.
 *
 * They go by "update" and "update#2", which says only in what order they were added. So a rebind
 * and a load must tell them apart by more, and a model is made only if a load will be able to. */
#ifndef CDR_NAMESAKES_H
#define CDR_NAMESAKES_H

#include "schema/model.h"
#include "schema/schema.h"

/* Whether two entries with one name are one system, added twice. */
bool cdr_same_system(const cdr_system_entry *a, const cdr_system_entry *b);

/* Whether both are known to come from one bundle, or from files of one name. */
bool cdr_same_bundle(const cdr_system_entry *a, const cdr_system_entry *b);
bool cdr_same_file(const cdr_system_entry *a, const cdr_system_entry *b);

/* Appends a system's name and what is known of where it comes from. */
void cdr_system_identify(const cdr_system_entry *entry, cadre_error *error);

/* A system's *outline* is a hash of what state a save holds for it, whatever its name and the
 * values: the sum of this over all cells. It is 0 for a system that keeps nothing. */
uint64_t cdr_outline_of_cell(const char *system, cdr_cell_kind kind, const char *name,
    const cdr_type *type);

/* A cell can be a system's only if the system's name is its own, or follows an '@' in it. From one
 * such name this gives the next, or NULL. */
const char *cdr_outline_next_owner(const char *owner);

/* Marks a new model's namesakes, and refuses two that have one outline. Unless `renamed` is NULL,
 * those of different bundles get the stem "bundle.name" in the model's schema instead, and the
 * model must be made again from that. */
cadre_status cdr_namesakes_settle(cdr_model *model, bool *renamed, cadre_error *error);

#endif
