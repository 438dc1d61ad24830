/* What a bare program needs of qemu's mps2-an386 board: a frame in flash, output through
 * semihosting, and measures of stack and instructions. The program defines reset(). */
#include <stdint.h>

#define WIDTH 320
#define HEIGHT 240
#define PAINT 0xa5
#define TIMER ((volatile uint32_t *)0x40000000)
#define INSTRUCTIONS_A_TICK 40 /* the timer runs at 25 MHz, and -icount gives each a nanosecond */
#define INLINE static inline __attribute__((always_inline)) /* so that it uses no stack */

extern const uint8_t frame[HEIGHT][WIDTH];
extern uint8_t stack_top[];
__asm__(".section .frame, \"a\"\nframe: .incbin \"frame.raw\"\n.text");

void reset(void);
__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*reset)(void);
} vectors = {stack_top, reset};

INLINE void semihost(int operation, const void *argument)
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

/* Returns the stack pointer, after painting `depth` bytes below it. */
INLINE volatile uint8_t *start(uint32_t depth)
{
    volatile uint8_t *stack;
    *(volatile uint32_t *)0xe000ed88 = 0xfu << 20; /* allows the floating-point unit */
    TIMER[1] = TIMER[2] = UINT32_MAX, TIMER[0] = 1;
    __asm__ volatile("dsb\n isb\n mov %0, sp" : "=r"(stack) : : "memory");
    for (uint32_t i = 1; i <= depth; i++) *(stack - i) = PAINT;
    return stack;
}

INLINE uint32_t instructions(void)
{
    return ~TIMER[1] * INSTRUCTIONS_A_TICK;
}

/* Prints the bytes of workspace and of stack, and the instructions. Then it ends qemu. */
INLINE void finish(uint32_t workspace, volatile uint8_t *stack, uint32_t depth, uint32_t spent)
{
    while (*(stack - depth) == PAINT) depth--;
    print(workspace), print(depth), print(spent);
    semihost(0x18, (const void *)0x20026);
}
