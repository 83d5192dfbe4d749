/** @file
 * Owners for schemas, worlds and snapshots. Each converts to its pointer, so every macro and
 * function takes it, and is false if making it failed. They move, and do not copy. */
#ifndef CADRE_CXX_OWNERS_HPP
#define CADRE_CXX_OWNERS_HPP

#include "../snapshot.h"

#include <utility>

namespace cadre
{

/** What the three have in common. */
template <class T> class owner
{
  public:
    /** Takes over a pointer, which may be null. */
    explicit owner(T *pointer) noexcept : pointer_(pointer)
    {
    }

    owner(owner &&other) noexcept : pointer_(other.release())
    {
    }

    owner &operator=(owner &&other) noexcept
    {
        destroy(std::exchange(pointer_, other.release()));
        return *this;
    }

    ~owner()
    {
        destroy(pointer_);
    }

    operator T *() const noexcept
    {
        return pointer_;
    }

    /** Gives up the pointer, for the caller to destroy. */
    [[nodiscard]] T *release() noexcept
    {
        return std::exchange(pointer_, nullptr);
    }

  private:
    static void destroy(cadre_schema *pointer) noexcept
    {
        cadre_schema_destroy(pointer);
    }

    static void destroy(cadre_world *pointer) noexcept
    {
        cadre_world_destroy(pointer);
    }

    static void destroy(cadre_snapshot *pointer) noexcept
    {
        cadre_snapshot_destroy(pointer);
    }

    T *pointer_;
};

/** Owns a cadre_schema. */
struct schema : owner<cadre_schema> {
    using owner::owner;

    /** cadre_schema_create. */
    schema() noexcept : owner(cadre_schema_create())
    {
    }
};

/** Owns a cadre_world. `cadre::world(cadre_world_clone(...))` takes over one that is made already.
 */
struct world : owner<cadre_world> {
    using owner::owner;

    /** No world. */
    world() noexcept : owner(nullptr)
    {
    }

    /** cadre_world_create. */
    explicit world(const cadre_schema *from, const cadre_world_desc &desc = {},
        cadre_error *error = nullptr) noexcept
        : owner(cadre_world_create(from, &desc, error))
    {
    }
};

/** Owns a cadre_snapshot. */
struct snapshot : owner<cadre_snapshot> {
    using owner::owner;

    /** No snapshot. */
    snapshot() noexcept : owner(nullptr)
    {
    }

    /** cadre_snapshot_create. */
    explicit snapshot(cadre_world *of) noexcept : owner(cadre_snapshot_create(of))
    {
    }
};

} // namespace cadre

/** @cond */

/* The owner would destroy it again. */
void cadre_schema_destroy(const cadre::schema &) = delete;
void cadre_world_destroy(const cadre::world &) = delete;
void cadre_snapshot_destroy(const cadre::snapshot &) = delete;

/** @endcond */

#endif
