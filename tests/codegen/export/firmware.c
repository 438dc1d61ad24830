/* A bare Cortex-M4 program that finds the corners of a frame in flash, a row at a time. It reports
 * them, then the stack that this took, to qemu through semihosting. */
#include "cs.h"

#define WIDTH 320
#define HEIGHT 240
#define CAPACITY 128
#define PAINT 0xa5

extern const uint8_t frame[HEIGHT][WIDTH];
extern uint8_t stack_top[];
__asm__(".section .frame, \"a\"\nframe: .incbin \"frame.raw\"\n.text");

static uint8_t workspace[CS_STREAM_WORKSPACE(WIDTH)];
static cs_stream stream;
static cs_point points[CAPACITY];
static int32_t scores[CAPACITY];

static void semihost(int operation, const void *argument)
{
    register int r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static void print(uint32_t number)
{
    char text[12], *digit = text + 10;
    text[10] = ' ', text[11] = 0;
    do *--digit = (char)('0' + number % 10);
    while (number /= 10);
    semihost(4, digit);
}

void reset(void)
{
    volatile uint8_t *stack;
    uint32_t depth = 1024;
    __asm__ volatile("mov %0, sp" : "=r"(stack));
    for (uint32_t i = 1; i <= depth; i++) *(stack - i) = PAINT;

    cs_stream_start(&stream, workspace, WIDTH, HEIGHT, 20, CS_BREAK_TIES);
    for (int y = 0; y < HEIGHT; y++) {
        const size_t count = cs_stream_row(&stream, frame[y], points, scores, CAPACITY);
        for (size_t i = 0; i < count; i++) print(points[i].x), print(points[i].y), print(scores[i]);
    }
    while (*(stack - depth) == PAINT) depth--;
    print(sizeof workspace + sizeof stream + depth);
    semihost(0x18, (const void *)0x20026);
}

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*reset)(void);
} vectors = {stack_top, reset};
