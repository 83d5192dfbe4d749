/* Values by path and as text. */
#include "check.h"
#include <cadre/cadre.h>
#include <cadre/value.h>

CADRE_STRUCT(Route, CADRE_FIELD(cadre_string, name), CADRE_ARRAY(int32_t, stops, 3));

static void paths_and_text(void)
{
    static Route route;
    cadre_error error;
    CHECK_OK(cadre_value_parse(CADRE_TYPE(Route), &route, "", "{stops: [4, 7], name: \"Coast\"}",
        NULL, &error));

    cadre_part part;
    CHECK_OK(cadre_value_find(CADRE_TYPE(Route), &route, "stops", &part, &error));
    CHECK(part.data == route.stops && part.count == 3);
    CHECK(strcmp(cadre_type_kind_name(part.type->kind), "int") == 0);

    static const char wanted[] = "{name: \"Coast\", stops: [4, 7, 0]}";
    char text[64];
    CHECK_EQ(cadre_value_print(CADRE_TYPE(Route), &route, NULL, text, sizeof text, &error),
        sizeof wanted - 1);
    CHECK(strcmp(text, wanted) == 0);
    cadre_value_drop(CADRE_TYPE(Route), &route);
}

int main(void)
{
    RUN(paths_and_text);
    return 0;
}
