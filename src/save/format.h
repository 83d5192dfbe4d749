/* The constants of the save format, which docs/save-format.md describes. None may ever change. */
#ifndef CDR_FORMAT_H
#define CDR_FORMAT_H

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

/* A component's flag: a required reference that may not be set to null. */
#define CDR_SAVE_NEVER_NULL 1U

/* How a column says which slots it has. */
typedef enum cdr_set_form {
    CDR_SET_LIVE = 0,
    CDR_SET_BITMAP = 1,
    CDR_SET_PAGED = 2
} cdr_set_form;

#define CDR_SAVE_PAGE_SHIFT 14
#define CDR_SAVE_PAGE_SLOTS (1U << CDR_SAVE_PAGE_SHIFT)

/* Kinds are saved by number. Those of types and components are public, and so fixed already. */
_Static_assert(CDR_CELL_GLOBAL == 0 && CDR_CELL_LOCAL == 1 && CDR_CELL_DISABLED == 2 &&
                   CDR_CELL_CURSOR == 3 && CDR_CELL_EVENTS == 4 && CDR_CELL_REMOVED == 5,
    "saves hold these numbers");

static inline uint32_t cdr_save_pages(uint32_t end)
{
    return (end + CDR_SAVE_PAGE_SLOTS - 1) >> CDR_SAVE_PAGE_SHIFT;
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
