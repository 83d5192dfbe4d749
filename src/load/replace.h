/* Giving a store the state of another, whole or not at all. */
#ifndef CDR_REPLACE_H
#define CDR_REPLACE_H

#include "store/store.h"

/* Exchanges the states of two stores of one model and allocator, transient cells aside. The
 * columns and globals of `store` keep their addresses; `other` must have each key that it pins.
 * Afterwards `other` is fit only for cdr_store_destroy. On failure neither has changed. */
cadre_status cdr_store_exchange(cdr_store *store, cdr_store *other, cadre_error *error);

#endif
