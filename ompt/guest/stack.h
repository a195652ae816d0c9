/* Call stacks, through a libunwind that is kept from touching the program. */
#pragma once

/* Takes the loader's lock, so call it while the runtime starts: a worker could deadlock there. */
void unwind_load(void);
/* Return addresses, innermost first. None if libunwind is not installed. */
int unwind_stack(void **frames, int most);
