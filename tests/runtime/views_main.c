/* Prints, for each view on stdin and each usable back end: a checksum of the packed pixels, their
 * range, and the total score of the corners in the middle third of the rows. */
#include <stdio.h>
#include <stdlib.h>

#include "cornersmith.h"

static ptrdiff_t detect(const cs_view *view, cs_backend backend, cs_room *room)
{
    return cs_detect_view(cs_fast9(), room, view->pixels, view->width, view->height, view->down, view->across,
                          view->size, view->height / 3, view->height * 2 / 3, 20, -1, backend, CS_BREAK_TIES, NULL, 0);
}

static void run(const cs_view *view, cs_backend backend)
{
    const size_t bytes = (size_t)view->width * view->height * view->size;
    uint8_t *packed = malloc(bytes);
    long long checksum = 0, total = 0;
    int32_t range = 0;
    cs_room room = {0};

    cs_pack(backend, view, packed);
    for (size_t i = 0; i < bytes; i++) checksum += (long long)(i + 1) * packed[i];
    if (view->size == 2) range = cs_range_u16(backend, view->pixels, view->width, view->height, view->down, view->across);
    detect(view, backend, &room);
    room.workspace = malloc(room.workspace_size = room.wanted_workspace_size);
    room.capacity = room.wanted_capacity;
    room.points = malloc(room.capacity * sizeof *room.points);
    room.scores = malloc(room.capacity * sizeof *room.scores);
    for (ptrdiff_t i = detect(view, backend, &room); i > 0; i--) total += room.scores[i - 1];
    printf("%lld,%d,%lld ", checksum, range, total);
    free(packed), free(room.workspace), free(room.points), free(room.scores);
}

int main(void)
{
    struct {
        int32_t width, height, down, across, size, first, span;
    } test;
    while (fread(&test, sizeof test, 1, stdin) == 1) {
        char *span = malloc(test.span);
        if (fread(span, test.span, 1, stdin) != 1) return 1;
        const cs_view view = {span + test.first, test.width, test.height, test.down, test.across, test.size};
        for (int backend = 0; backend < CS_BACKEND_COUNT; backend++) {
            if (cs_backend_usable((cs_backend)backend)) run(&view, (cs_backend)backend);
        }
        printf("\n");
        free(span);
    }
    return 0;
}
