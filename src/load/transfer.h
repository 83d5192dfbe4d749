/* A transfer takes one store's contents to a new store of another model, for a migration.
 *
 * The state goes by way of a save in memory, so that it follows the rules of a load exactly. What a
 * save leaves out then follows the pairing that the load found. The old store does not change until
 * the transfer ends. */
#ifndef CDR_TRANSFER_H
#define CDR_TRANSFER_H

#include "load/load.h"
#include "schema/succession.h"

/* Values of the old store, in a column or else a cell, and the fit by which they were taken. */
typedef struct cdr_bequest {
    const cdr_fit *fit;
    const cdr_type *type;
    const cdr_column *column;
    const cdr_cell *cell;
} cdr_bequest;

/* It points into itself, so it is not to be copied. */
typedef struct cdr_transfer {
    cdr_store *from, *to;
    void *bytes;
    size_t size;
    cdr_image image;
    cdr_loader loader;
    cdr_loans loans;
    CDR_ARRAY(cdr_bequest) bequests; /* those that may have lent something */
    cdr_succession succession;
} cdr_transfer;

/* Loads the state of `from`, whose references have been checked, into `to`: without `cells`, only
 * the tables. `options` may be NULL. cdr_transfer_end follows, even after a failure. */
cadre_status cdr_transfer_begin(cdr_transfer *transfer, cdr_store *from, cdr_store *to, bool cells,
    const cadre_load_options *options, cadre_error *error);

/* Settles the loans. If it `stands`, the old store can then only be destroyed; else the new one. */
void cdr_transfer_end(cdr_transfer *transfer, bool stands);

/* Give a cell of the new model the values of an old one, and an empty optional column the rows. */
cadre_status cdr_transfer_cell(cdr_transfer *transfer, const cdr_fit *fit, const cdr_cell *from,
    cdr_cell *to);
cadre_status cdr_transfer_column(cdr_transfer *transfer, const cdr_fit *fit,
    const cdr_component *from, const cdr_component *to);

/* The old store's cell that the load gave to one of the new model's, or NULL. */
const cdr_cell *cdr_transfer_source(const cdr_transfer *transfer, uint32_t cell);

/* Reports that something of that name, which is no state, does not survive, because of the
 * transfer's present error. `fate` follows the name in the message. */
cadre_status cdr_transfer_report_loss(cdr_transfer *transfer, const char *name, const char *fate);

/* Takes over transient values, and all that observers and the host's watches remember. */
cadre_status cdr_transfer_transients(cdr_transfer *transfer);

/* Gives the new store the old one's prefabs, in its own layouts. */
cadre_status cdr_transfer_prefabs(cdr_transfer *transfer);

#endif
