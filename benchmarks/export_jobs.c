/* Each job runs an export over adjoining frames, and returns its corners or inliers in all. */
#include "cs.h"

#define JOB __attribute__((visibility("default"))) int
#define CAPACITY (1 << 20)

static uint8_t workspace[1 << 26];
static cs_point points[CAPACITY];
static int32_t scores[CAPACITY];

JOB whole_frames(const uint8_t *pixels, int32_t frames, int32_t height, int32_t width)
{
    const cs_detect_options options = {.threshold = 20};
    int total = 0;
    for (; frames--; pixels += width * height) {
        const cs_image image = {pixels, width, width, height, 8};
        total += cs_detect(cs_fast9(), &image, &options, workspace, points, scores, CAPACITY);
    }
    return total;
}

JOB row_by_row(const uint8_t *pixels, int32_t frames, int32_t height, int32_t width)
{
    int total = 0;
    while (frames--) {
        cs_stream stream;
        cs_stream_start(&stream, workspace, width, height, 20, CS_BREAK_TIES);
        for (int32_t y = 0; y < height; y++, pixels += width) total += cs_stream_row(&stream, pixels, points, scores, CAPACITY);
    }
    return total;
}

JOB locating(const uint8_t *pixels, int32_t frames, int32_t height, int32_t width)
{
    static cs_found found[8];
    const cs_locate_options options = {.max_copies = 8};
    int total = 0;
    for (; frames--; pixels += width * height) {
        const cs_image image = {pixels, width, width, height, 8};
        const int32_t count = cs_locate(cs_targets(), &image, &options, workspace, found, 8, NULL);
        for (int32_t i = 0; i < count; i++) total += found[i].inliers;
    }
    return total;
}
