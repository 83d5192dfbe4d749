/* The directory's entries for the members of families.
 *
 * They lie after the hash table, in rows with one for each member: each family has a row of its
 * own, and then one for each shared component. Each is a copy of the member's own entry. Where a
 * member lacks a component, the id is 0 and the column is its live set. */
#ifndef CDR_STORE_MEMBERS_H
#define CDR_STORE_MEMBERS_H

#include "store/store.h"

/* How many entries the rows have in all. */
size_t cdr_member_entry_count(const cdr_model *model);

/* Fills the rows. */
void cdr_member_entries_fill(const cdr_store *store, cadre_impl_entry *rows);

/* The entry of the hash table that leads to one row: a family's, or a shared component's. */
cadre_impl_entry cdr_family_entry_in(const cdr_family_model *family, const cadre_impl_entry *rows);
cadre_impl_entry cdr_shared_entry_in(const cdr_model *model, uint32_t shared,
    const cadre_impl_entry *rows);

#endif
