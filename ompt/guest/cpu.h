/* The CPU that a thread runs on, for the price of one load. */
#pragma once

/*
 * Where the kernel keeps the calling thread's CPU up to date. Before glibc 2.35, or if the thread
 * has no restartable sequences, the number there is negative.
 */
const volatile int *cpu_number_place(void);
