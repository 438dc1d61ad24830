/* Feeds each case on stdin to the row-by-row detector, in exactly sized buffers. */
#include <stdio.h>
#include <stdlib.h>

#include "cs.h"

int main(void)
{
    struct {
        int32_t width, height, threshold, suppression, capacity;
    } test;
    while (fread(&test, sizeof test, 1, stdin) == 1) {
        void *workspace = malloc(cs_stream_workspace(test.width));
        uint8_t *row = malloc(test.width);
        cs_point *points = malloc(test.capacity * sizeof *points);
        int32_t *scores = malloc(test.capacity * sizeof *scores);
        cs_stream stream;
        cs_stream_start(&stream, workspace, test.width, test.height, test.threshold, (cs_suppression)test.suppression);
        for (int32_t y = 0; y < test.height; y++) {
            if (fread(row, test.width, 1, stdin) != 1) return 1;
            const size_t count = cs_stream_row(&stream, row, points, scores, test.capacity);
            for (size_t i = 0; i < count; i++) {
                if (i < (size_t)test.capacity) printf("%d %d %d ", points[i].x, points[i].y, scores[i]);
                else printf("-1 -1 -1 ");
            }
        }
        printf("\n");
        free(workspace), free(row), free(points), free(scores);
    }
    return 0;
}
