/* The constants of the save format, which docs/save-format.md describes. None may ever change. */
#ifndef CDR_FORMAT_H
#define CDR_FORMAT_H

#include "base/bits.h"
#include "schema/model.h"

#include <cadre/save.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "saves copy columns as they lie in memory, which needs a little-endian target"
#endif

#define CDR_SAVE_MAGIC "\211CADRE\r\n"

/* The header is the same in every version, so that a newer save can be told from a damaged one. */
#define CDR_SAVE_MAGIC_SIZE 8U
#define CDR_SAVE_SIZE_AT 8U
#define CDR_SAVE_VERSION_AT 16U
#define CDR_SAVE_CHECK_AT 20U
#define CDR_SAVE_HEADER_SIZE 24U
#define CDR_SAVE_TRAILER_SIZE 8U

/* The type index of a tag. */
#define CDR_SAVE_NO_TYPE UINT32_MAX

/* The flags of a component, and from version 2 those of a field. */
#define CDR_SAVE_NEVER_NULL 1U /* a required reference that may not be set to null */
#define CDR_SAVE_OWNS 2U

/* The last kinds that this library knows. Later ones need no new version, since a reader refuses by
 * name what it does not know. */
#define CDR_SAVE_LAST_COMPONENT_KIND CADRE_COMPONENT_ID
#define CDR_SAVE_LAST_CELL_KIND CDR_CELL_RUNS

/* How a column says which slots it has. */
typedef enum cdr_set_form {
    CDR_SET_LIVE = 0,
    CDR_SET_BITMAP = 1,
    CDR_SET_PAGED = 2,
    CDR_SET_RUNS = 3 /* from version 2 */
} cdr_set_form;

/* The other forms of `generations` are the bytes that each entry takes. */
#define CDR_GENERATION_RUNS 0U

#define CDR_KEPT_ARRAY 0U
#define CDR_KEPT_LISTED 1U
#define CDR_KEPT_ENTRY_SIZE 12U

#define CDR_SAVE_PAGE_SHIFT 14
#define CDR_SAVE_PAGE_SLOTS (1U << CDR_SAVE_PAGE_SHIFT)

/* Kinds are saved by number. Those of types and components are public, and so fixed already. */
_Static_assert(CDR_CELL_GLOBAL == 0 && CDR_CELL_LOCAL == 1 && CDR_CELL_DISABLED == 2 &&
                   CDR_CELL_CURSOR == 3 && CDR_CELL_EVENTS == 4 && CDR_CELL_REMOVED == 5 &&
                   CDR_CELL_PARAMS == 6 && CDR_CELL_SIMULATION == 7 && CDR_CELL_RUNS == 8,
    "saves hold these numbers");

static inline uint32_t cdr_save_pages(uint32_t end)
{
    return (end + CDR_SAVE_PAGE_SLOTS - 1) >> CDR_SAVE_PAGE_SHIFT;
}

/* What a set of `count` slots in `runs` runs takes in a form. */
static inline uint64_t cdr_set_bytes(cdr_set_form form, uint32_t end, uint32_t count, uint32_t runs)
{
    return form == CDR_SET_BITMAP  ? (uint64_t)cdr_word_count(end) * 8
           : form == CDR_SET_PAGED ? ((uint64_t)cdr_save_pages(end) + count) * 2
           : form == CDR_SET_RUNS  ? 4 + (uint64_t)runs * 8
                                   : 0;
}

/* A load needs memory for every slot, in use or not. A bitmap pays for that with a bit of the save,
 * and the shorter forms do not. So the slots that they *claim* are limited, to what a save of that
 * size and 2 MiB more could pay for. The writer falls back to bitmaps to stay within this. */
static inline uint64_t cdr_save_claim_limit(uint64_t size)
{
    return (UINT64_C(1) << 24) + size * 8;
}

/* What a column claims if its set is in runs. Each key of an isotope is one more column of the
 * table's length. Any other needs a little for each page, and only a tag has no values that pay for
 * its rows. */
static inline uint64_t cdr_save_column_claim(uint32_t end, uint32_t count, bool isotope, bool tag)
{
    return isotope ? end : end / 1024 + (tag ? (uint64_t)count : 0);
}

/* What a list of kept identities claims: in memory each slot of theirs takes what four others do.
 */
static inline uint64_t cdr_save_kept_claim(uint32_t count)
{
    return (uint64_t)count * 4;
}

static inline uint32_t cdr_saved_field_flags(const cadre_field *field)
{
    return field->owns ? CDR_SAVE_OWNS : 0;
}

static inline uint32_t cdr_saved_component_flags(const cdr_component_model *component)
{
    return (component->never_null ? CDR_SAVE_NEVER_NULL : 0) |
           (component->desc.owns ? CDR_SAVE_OWNS : 0);
}

/* Whether each bool is 0 or 1 in `count` saved values of a fixed size, `stride` bytes apart. With
 * `settle` they are first made so; without it nothing is written. */
bool cdr_saved_bools(const cdr_type *type, unsigned char *saved, size_t count, size_t stride,
    bool settle);

/* Whether a dense column of `count` rows that is no isotope's is saved in pages. A listed slot
 * takes 16 bits and a bitmap one for every slot, so such a list is far smaller. */
static inline bool cdr_save_lists_dense(uint32_t count, uint32_t end)
{
    return count <= end / 256;
}

/* An unsigned integer of at most 8 bytes, at any address. */
CDR_INLINE uint64_t cdr_read_unsigned(const void *bytes, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

/* Extends the sign of an integer of `size` bytes. */
static inline int64_t cdr_extend_sign(uint64_t value, uint32_t size)
{
    const uint64_t sign = UINT64_C(1) << ((8 * size - 1) & 63);
    return (int64_t)((value ^ sign) - sign);
}

/* The low `size` bytes of an integer. */
static inline uint64_t cdr_low_bytes(uint64_t value, uint32_t size)
{
    return size < 8 ? value & ((UINT64_C(1) << 8 * size) - 1) : value;
}

#endif
