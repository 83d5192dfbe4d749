/* Whether a schema's size costs more for each thing in it: the time to declare it and make a world,
 * to tick, to rebind, and to save, load, open, copy and check the world. */
#include "harness.hpp"

#include <cadre/cadre.h>
#include <cstring>
#include <memory>

namespace
{

using schema_ptr = std::unique_ptr<cadre_schema, void (*)(cadre_schema *)>;
using world_ptr = std::shared_ptr<cadre_world>;

/* Adds thing number `i` to a schema. */
using declaration = void (*)(cadre_schema *schema, uint32_t i);

void nothing(const cadre_chunk * /*chunk*/)
{
}

std::string named(const char *stem, uint32_t i)
{
    return stem + std::to_string(i);
}

/* A struct of one int under any name. */
class boxed
{
  public:
    explicit boxed(std::string name) : name_(std::move(name))
    {
        field_.name = "value";
        field_.type = cadre_builtin_type("int32_t");
        type_.name = name_.c_str();
        type_.size = type_.alignment = sizeof(int32_t);
        type_.fields = &field_;
        type_.field_count = 1;
    }

    const cadre_type *type() const
    {
        return &type_;
    }

  private:
    std::string name_;
    cadre_field field_ = {};
    cadre_type type_ = {};
};

void add_table(cadre_schema *schema, const std::string &name, const char *component, bool extension,
    const cadre_type *type = cadre_builtin_type("int32_t"))
{
    cadre_component_desc value = {};
    value.name = component;
    value.type = type;
    value.kind = CADRE_COMPONENT_OPTIONAL;
    value.tracked = true;
    const cadre_component_desc *const components = &value;
    cadre_archetype_desc desc = {};
    desc.name = name.c_str();
    desc.components = &components;
    desc.component_count = 1;
    if (extension)
        cadre_schema_add_extension(schema, &desc);
    else
        cadre_schema_add_archetype(schema, &desc, nullptr);
}

void add_system(cadre_schema *schema, const std::string &name, const char *archetype,
    const cadre_term &term, const cadre_system_options &options = {})
{
    cadre_system_desc desc = {};
    desc.name = name.c_str();
    desc.archetype = archetype;
    desc.terms = &term;
    desc.term_count = 1;
    desc.run = nothing;
    cadre_schema_add_system(schema, &desc, &options);
}

cadre_term term_on(cadre_term_kind kind, const char *component, const cadre_type *type = nullptr)
{
    cadre_term term = {};
    term.kind = kind;
    term.component = component;
    term.type = type;
    return term;
}

void visit_unit(cadre_schema *schema, uint32_t i, const std::string &name, cadre_term_kind kind,
    const cadre_system_options &options = {})
{
    if (i == 0)
        add_table(schema, "Unit", "value", false);
    add_system(schema, name, "Unit", term_on(kind, "value"), options);
}

void readers(cadre_schema *schema, uint32_t i)
{
    visit_unit(schema, i, named("look", i), CADRE_TERM_READ);
}

void writers(cadre_schema *schema, uint32_t i)
{
    visit_unit(schema, i, named("touch", i), i % 3 ? CADRE_TERM_READ : CADRE_TERM_WRITE);
}

void repeats(cadre_schema *schema, uint32_t i)
{
    visit_unit(schema, i, "look", CADRE_TERM_READ);
}

void partitions(cadre_schema *schema, uint32_t i)
{
    const std::string own = named("stage", i), previous = named("stage", i - 1);
    cadre_system_options options = {};
    options.partition = own.c_str();
    options.before = i ? previous.c_str() : nullptr;
    visit_unit(schema, i, named("look", i), CADRE_TERM_READ, options);
}

void archetypes(cadre_schema *schema, uint32_t i)
{
    const std::string name = named("Kind", i);
    add_table(schema, name, "value", false);
    add_table(schema, name, "extra", true);
    add_system(schema, named("notice", i), name.c_str(), term_on(CADRE_TERM_CHANGED, "value"));
}

void components(cadre_schema *schema, uint32_t i)
{
    const std::string name = named("part", i);
    if (i == 0)
        add_table(schema, "Unit", "value", false);
    add_table(schema, "Unit", name.c_str(), true);
    add_system(schema, named("touch", i), "Unit", term_on(CADRE_TERM_WRITE, name.c_str()));
}

/* Each use of a type with hooks keeps hooks of its own. */
void hooked(cadre_schema *schema, uint32_t i)
{
    const boxed handle("Handle");
    cadre_type type = *handle.type();
    type.drop = [](void * /*value*/) {};
    type.copy = [](void *to, const void *from) {
        return std::memcpy(to, from, sizeof(int32_t)) == to;
    };
    const std::string name = named("Kind", i);
    add_table(schema, name, "value", false, &type);
    add_system(schema, named("look", i), name.c_str(), term_on(CADRE_TERM_READ, "value"));
}

void globals(cadre_schema *schema, uint32_t i)
{
    const boxed global(named("Setting", i));
    cadre_schema_add_global(schema, global.type(), nullptr);
    add_system(schema, named("tune", i), nullptr,
        term_on(CADRE_TERM_WRITE_GLOBAL, nullptr, global.type()));
}

void events(cadre_schema *schema, uint32_t i)
{
    const boxed event(named("Signal", i));
    cadre_schema_add_event(schema, event.type());
    add_system(schema, named("hear", i), nullptr,
        term_on(CADRE_TERM_RECEIVES, nullptr, event.type()));
}

schema_ptr declare(declaration add, uint32_t count)
{
    schema_ptr schema(cadre_schema_create(), cadre_schema_destroy);
    for (uint32_t i = 0; i < count; i++)
        add(schema.get(), i);
    return schema;
}

world_ptr make_world(declaration add, uint32_t count)
{
    cadre_error error;
    const cadre_world_desc desc = {.threads = 1};
    cadre_world *const world = cadre_world_create(declare(add, count).get(), &desc, &error);
    bench::require(world != nullptr, world ? "" : error.message);
    bench::require(cadre_system_count(world) == count, "every system is there");
    return {world, cadre_world_destroy};
}

void check(cadre_world *world, cadre_status status)
{
    if (status != CADRE_OK)
        bench::require(false, cadre_last_error(world)->message);
}

/* Each queue gets an event, which the tick delivers and drops. */
void emit_all(cadre_world *world, uint32_t count)
{
    const int32_t event = 1;
    for (uint32_t i = 0; i < count; i++)
        check(world, cadre_emit(world, boxed(named("Signal", i)).type(), &event, nullptr));
}

void add_size(bench::workload &work, declaration add, uint32_t count, const std::string &size)
{
    const world_ptr smaller = make_world(add, count - 1);
    const world_ptr world = make_world(add, count);
    const std::shared_ptr<cadre_schema> again = declare(add, count);
    work.add("make, " + size, [=] { make_world(add, count); });
    work.add("tick, " + size, [=] { check(world.get(), cadre_tick(world.get())); }).setup([=] {
        check(world.get(), cadre_tick(world.get()));
        if (add == events)
            emit_all(world.get(), count);
    });
    /* A rebind compares all the additions of one system with each other. */
    if (add != repeats)
        work.add("rebind, " + size,
            [=] { check(world.get(), cadre_rebind(world.get(), again.get())); });

    size_t length = 0;
    check(world.get(), cadre_save_memory(world.get(), nullptr, 0, &length));
    const auto bytes = std::make_shared<std::vector<char>>(length);
    const auto save = [=] {
        size_t written = 0;
        check(world.get(), cadre_save_memory(world.get(), bytes->data(), length, &written));
    };
    save();
    work.add("save, " + size, save).setup([=] { check(world.get(), cadre_tick(world.get())); });
    work.add("load, " + size, [=] {
        check(world.get(), cadre_load_memory(world.get(), bytes->data(), length, nullptr));
    });
    work.add("load into less, " + size, [=] {
        check(smaller.get(), cadre_load_memory(smaller.get(), bytes->data(), length, nullptr));
    });
    work.add("open, " + size, [=] {
        cadre_world *const opened =
            cadre_world_open_memory(bytes->data(), length, nullptr, nullptr);
        bench::require(opened != nullptr, "the save opens");
        cadre_world_destroy(opened);
    });
    work.add("copy and check, " + size, [=] {
        const world_ptr clone(cadre_world_clone(world.get(), nullptr), cadre_world_destroy);
        bench::require(clone && cadre_hash(clone.get()) == cadre_hash(world.get()), "a clone");
        check(world.get(), cadre_validate(world.get()));
    });
}

/* Caches and the C heap explain a small factor; work that grew as the square would give 20. */
void sweep(bench::workload &work, declaration add)
{
    constexpr uint32_t growth = 20;
    const uint32_t few = work.smoke() ? 5 : std::min(work.size(200), 200U);
    add_size(work, add, few, "few");
    add_size(work, add, few * growth, "many");
    work.repeats(3);
    work.measure();
    for (const std::string step :
        {"make", "tick", "rebind", "save", "load", "load into less", "open", "copy and check"}) {
        if (work.seconds(step + ", few") > 0)
            work.report(step + " for each, many / few",
                work.seconds(step + ", many") / work.seconds(step + ", few") / growth, 8);
    }
}

} // namespace

int main(int argc, char **argv)
{
    bench::suite suite(argc, argv);
    const std::pair<const char *, declaration> all[] = {{"systems that read", readers},
        {"systems that read and write", writers}, {"additions of one system", repeats},
        {"partitions", partitions}, {"extended and tracked archetypes", archetypes},
        {"components", components}, {"uses of a type with hooks", hooked}, {"globals", globals},
        {"event types", events}};
    for (const auto &one : all)
        suite.run(std::string("200 and 4,000 ") + one.first,
            [&](bench::workload &work) { sweep(work, one.second); });
    return suite.finish();
}
