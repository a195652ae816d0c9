/* Work outside the user's own code, which has other cures than a directive. */
#pragma once

struct code;

enum chore {
    CHORE_NONE,
    CHORE_LOADING, /* imports, shared libraries, an interpreter's start and end */
    CHORE_MEMORY,
    CHORE_IO,
    CHORE_LOCKING,
    CHORE_INTERPRETING,
    CHORE_LIBRARY, /* any other than the C library */
    CHORE_COUNT,
};

/* `codes` are the frames that the user's line called, innermost first, and then that line's own. */
enum chore chore_of_frames(const struct code *const *codes, unsigned count);
