/* Reading and writing a value through its type's table alone: by path, and as text. */
#include <cadre/cadre.h>
#include <cadre/value.h>
#include <stdio.h>
#include <string.h>

CADRE_REFS(Town);
CADRE_STRUCT(Route, CADRE_FIELD(float, length), CADRE_ARRAY(TownRef, stops, 3));
CADRE_STRUCT(Trip, CADRE_FIELD(cadre_string, name), CADRE_FIELD(Route, route));

int main(void)
{
    Trip trip = {0};
    const char *typed = "{name: \"Coast\", route: {stops: [Town 4, Town 7], length: 2.5}}";
    if (cadre_value_parse(CADRE_TYPE(Trip), &trip, "", typed, NULL, NULL) != CADRE_OK)
        return 1;

    char text[128];
    cadre_value_print(CADRE_TYPE(Trip), &trip, "route", text, sizeof text, NULL);
    printf("%s\n", text); /* {length: 2.5, stops: [Town 4, Town 7, null]} */

    cadre_error error;
    if (cadre_value_parse(CADRE_TYPE(Trip), &trip, "route.stops[2]", "Town 9", NULL, &error) !=
        CADRE_OK)
        printf("%s\n", error.message);

    cadre_part part;
    if (cadre_value_find(CADRE_TYPE(Trip), &trip, "route.length", &part, NULL) == CADRE_OK) {
        printf("the length is a %s\n", cadre_type_kind_name(part.type->kind));
        *(float *)part.data *= 2;
    }

    const bool right = strcmp(text, "{length: 2.5, stops: [Town 4, Town 7, null]}") == 0 &&
                       trip.route.stops[2].slot == 9 && trip.route.length == 5;
    cadre_value_drop(CADRE_TYPE(Trip), &trip);
    return right ? 0 : 1;
}
