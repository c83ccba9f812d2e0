// Reads the interpreter's counters, and finds what they have gained since the last look.

#ifndef PYSTATS_COUNTERS_H
#define PYSTATS_COUNTERS_H

#include <Python.h>

#include "opcodes.h"  // Written by describe.py

#if PY_VERSION_HEX >= 0x030F0000
#define ACTIVE_STATS() _PyStats_GetLocal()
#elif PY_VERSION_HEX >= 0x030D0000
#define ACTIVE_STATS() _Py_stats
#else
#define ACTIVE_STATS() _py_stats
#endif

enum { OPCODES = 256, GENERATIONS = 3, NAME_BYTES = 128 };
// These three are sums. Each later counter is one field of PyStats.
enum { INSTRUCTIONS, ALLOCATIONS, CALLS, SUMS };
enum { MOST_COUNTERS = SUMS + GENERATIONS + (OPCODES * (3 + SPECIALIZATION_FAILURE_KINDS)) };

typedef struct {
    size_t counter;
    uint64_t value;
} Count;

// Only the counters that have gained something, which for most functions are few.
typedef struct {
    Count *items;
    size_t length;
} Counts;

// ACTIVE_STATS() is null while counting is off, but the counters stay where they are.
static const PyStats *stats;

static const uint64_t *fields[MOST_COUNTERS];
static char counter_names[MOST_COUNTERS][NAME_BYTES] = {"instructions", "allocations", "calls"};
static uint64_t last_seen[MOST_COUNTERS];
static size_t counter_count = SUMS;
// The failure kinds come last, and are read only after an attempt to specialize.
static size_t first_failure_kind;
static uint64_t last_attempts, last_instrumented;

static const OpcodeStats *families[OPCODES];
static size_t family_count;
static const uint64_t *executions[OPCODES], *plain_resumes[OPCODES];
static size_t execution_count, plain_resume_count;

// Half a result would be a wrong one, so this ends the watched launch.
static void *checked(void *memory) {
    if (!memory) {
        Py_FatalError("pystats: the watcher ran out of memory");
    }
    return memory;
}

static void add_count(Counts *counts, size_t counter, uint64_t gain) {
    if (!gain) {
        return;
    }
    for (size_t at = 0; at < counts->length; at++) {
        if (counts->items[at].counter == counter) {
            counts->items[at].value += gain;
            return;
        }
    }
    counts->items = checked(realloc(counts->items, (counts->length + 1) * sizeof(Count)));
    counts->items[counts->length++] = (Count){counter, gain};
}

// Returns the place for the counter's name, which is its key in a dump.
static char *add_counter(const uint64_t *field) {
    fields[counter_count] = field;
    return counter_names[counter_count++];
}

static void add_opcode_counter(const uint64_t *field, int opcode, const char *key) {
    PyOS_snprintf(add_counter(field), NAME_BYTES, "opcode[%s].%s", OPCODE_NAMES[opcode], key);
}

static void list_counters(void) {
#if PY_VERSION_HEX >= 0x030D0000
    for (int generation = 0; generation < GENERATIONS; generation++) {
        char *name = add_counter(&stats->gc_stats[generation].object_visits);
        PyOS_snprintf(name, NAME_BYTES, "GC[%d] object visits", generation);
    }
#endif
    for (int opcode = 0; opcode < OPCODES; opcode++) {
        const OpcodeStats *own = &stats->opcode_stats[opcode];
        const enum Role role = OPCODE_ROLES[opcode];
        if (role == PLAIN_RESUME) {
            plain_resumes[plain_resume_count++] = &own->execution_count;
        } else if (OPCODE_NAMES[opcode]) {
            executions[execution_count++] = &own->execution_count;
        }
        if (role == FAMILY || role == GENERAL_FORM) {
            add_opcode_counter(&own->execution_count, opcode, "execution_count");
        }
        if (role == FAMILY || role == FORM || role == GENERAL_FORM) {
            add_opcode_counter(&own->specialization.miss, opcode, "specialization.miss");
        }
        if (role == FAMILY) {
            families[family_count++] = own;
            add_opcode_counter(&own->specialization.deferred, opcode, "specialization.deferred");
        }
    }
    first_failure_kind = counter_count;
    for (size_t at = 0; at < family_count; at++) {
        const char *family = OPCODE_NAMES[families[at] - stats->opcode_stats];
        for (int kind = 0; kind < SPECIALIZATION_FAILURE_KINDS; kind++) {
            char *name = add_counter(&families[at]->specialization.failure_kinds[kind]);
            PyOS_snprintf(name, NAME_BYTES, "opcode[%s].specialization.failure_kinds[%d]", family, kind);
        }
    }
}

static uint64_t sum_of(const uint64_t *const *terms, size_t length) {
    uint64_t sum = 0;
    for (size_t at = 0; at < length; at++) {
        sum += *terms[at];
    }
    return sum;
}

static uint64_t allocations(void) { return stats->object_stats.allocations + stats->object_stats.from_freelist; }

// A counter that fell was cleared, and has counted from zero since.
static uint64_t advance(uint64_t *last, uint64_t now) {
    const uint64_t gain = now >= *last ? now - *last : now;
    *last = now;
    return gain;
}

static uint64_t least(uint64_t one, uint64_t other) { return one < other ? one : other; }

// What the interpreter has counted just before an event, and that is not the running function's.
typedef struct {
    // The watcher's own doing.
    uint64_t allocations;
    // Those of the function that is being entered, and where to book them.
    uint64_t instructions;
    Counts *entered;
} Foreign;

// Adds to `counts` what the counters have gained since the last call.
static void book(Counts *counts, Foreign foreign) {
    // Under watch, a plain RESUME runs once for each code object: it allocates the instrumentation, and starts over.
    foreign.allocations += advance(&last_instrumented, sum_of(plain_resumes, plain_resume_count));
    const uint64_t allocated = advance(&last_seen[ALLOCATIONS], allocations());
    add_count(counts, ALLOCATIONS, allocated - least(allocated, foreign.allocations));

    const uint64_t executed = advance(&last_seen[INSTRUCTIONS], sum_of(executions, execution_count));
    add_count(counts, INSTRUCTIONS, executed - least(executed, foreign.instructions));
    add_count(foreign.entered, INSTRUCTIONS, least(executed, foreign.instructions));

    const uint64_t calls = stats->call_stats.pyeval_calls + stats->call_stats.inlined_py_calls;
    add_count(counts, CALLS, advance(&last_seen[CALLS], calls));

    uint64_t attempts = 0;
    for (size_t at = 0; at < family_count; at++) {
        attempts += families[at]->specialization.success + families[at]->specialization.failure;
    }
    const size_t end = advance(&last_attempts, attempts) ? counter_count : first_failure_kind;
    for (size_t counter = SUMS; counter < end; counter++) {
        if (*fields[counter] != last_seen[counter]) {
            add_count(counts, counter, advance(&last_seen[counter], *fields[counter]));
        }
    }
}

// Books all that was counted before the watch began, when a plain RESUME was still an instruction like any other.
static void book_start_up(Counts *counts) {
    add_count(counts, INSTRUCTIONS, advance(&last_instrumented, sum_of(plain_resumes, plain_resume_count)));
    book(counts, (Foreign){0});
}

// Lets the next call of book() begin at the counters' present values.
static void skip_gains(void) {
    Counts ignored = {0};
    book(&ignored, (Foreign){0});
    free(ignored.items);
    for (size_t counter = first_failure_kind; counter < counter_count; counter++) {
        last_seen[counter] = *fields[counter];
    }
}

#endif
