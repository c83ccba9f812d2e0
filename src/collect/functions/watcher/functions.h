// A record for each code object that runs, and for each chain of calls that leads to it.
//
// Records are plain C memory: Python objects would be counted, and would bring collections forward.

#ifndef PYSTATS_FUNCTIONS_H
#define PYSTATS_FUNCTIONS_H

#include "counters.h"

// Past these bounds a function's counts are still its own, but have no call stack.
enum { DEEPEST_STACK = 128, MOST_CALLS = 1 << 19, CALL_SLOTS = 2 * MOST_CALLS };

typedef struct Function Function;

typedef struct Stack {
    Function *function;
    struct Stack *caller;
    int depth;
    Counts counts;
    // Its place in the output, counted from 1, or 0 if it is left out.
    size_t number;
} Stack;

// An instruction that has specialized forms.
typedef struct {
    int offset, line, column;
    // Opcodes: the generic one, and the one that was last seen here.
    int family, form;
    uint64_t executions;
} Site;

struct Function {
    // Null once it has been freed. A reference would keep its constants alive, and so bring collections forward.
    PyCodeObject *code;
    char *file, *name;
    int line;
    // The instructions that have run when the start event comes.
    uint64_t prologue;
    // By offset.
    Site *sites;
    size_t site_count;
    Stack without_callers;
    Function *next;
    size_t number;
};

// An entry of the hash table that leads from a stack to the stack of a function that it calls.
typedef struct {
    Stack *caller;
    Function *function;
    Stack *callee;
} Call;

static Py_ssize_t extra_index;
static Function *functions;
// What is gained while no Python function runs. It is the root of all stacks.
static Stack outside;
// Each caller comes before its callees.
static Stack *stacks[MOST_CALLS];
static size_t stack_count;
static Call calls[CALL_SLOTS];
static size_t call_count;

static char *copy_of(PyObject *text) {
    PyObject *bytes = checked(PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace"));
    char *copy = checked(strdup(PyBytes_AS_STRING(bytes)));
    Py_DECREF(bytes);
    return copy;
}

// 3.12 fuses pairs of instructions as it loads code, and splits them again under any watch. That would add to
// the count, and only line and instruction events need it.
static void fuse_again(PyCodeObject *code, int second) {
    unsigned char *bytes = (unsigned char *)code->co_code_adaptive;
    for (size_t at = 0; SUPERINSTRUCTIONS[at].both; at++) {
        if (bytes[second - 2] == SUPERINSTRUCTIONS[at].first && bytes[second] == SUPERINSTRUCTIONS[at].second) {
            bytes[second - 2] = (unsigned char)SUPERINSTRUCTIONS[at].both;
        }
    }
}

// 0 where the compiler has recorded none.
static int coordinate(PyObject *position, Py_ssize_t index) {
    PyObject *number = position ? PyTuple_GET_ITEM(position, index) : Py_None;
    return number == Py_None ? 0 : (int)PyLong_AsLong(number);
}

static void read_bytecode(Function *function) {
    // Here every instruction is in its generic form, and inline caches are zeros.
    PyObject *bytecode = checked(PyCode_GetCode(function->code));
    const unsigned char *bytes = (const unsigned char *)PyBytes_AS_STRING(bytecode);
    PyObject *positions = checked(PyObject_CallMethod((PyObject *)function->code, "co_positions", NULL));
    uint64_t since_entry = 0;
    for (int offset = 0; offset < PyBytes_GET_SIZE(bytecode); offset += 2) {
        const int opcode = bytes[offset];
        PyObject *position = PyIter_Next(positions);
        // What comes before this runs when a generator is made, long before it starts.
        since_entry = opcode == OPCODE_RETURN_GENERATOR ? 0 : since_entry + 1;
        if (OPCODE_ROLES[opcode] == PLAIN_RESUME && !function->prologue) {
            function->prologue = since_entry;
        }
        if (opcode && offset && bytes[offset - 2]) {
            fuse_again(function->code, offset);
        }
        if (OPCODE_ROLES[opcode] == FAMILY) {
            function->sites = checked(realloc(function->sites, (function->site_count + 1) * sizeof(Site)));
            function->sites[function->site_count++] =
                (Site){offset, coordinate(position, 0), coordinate(position, 2), opcode, opcode, 0};
        }
        Py_XDECREF(position);
    }
    Py_DECREF(positions);
    Py_DECREF(bytecode);
}

static void note_forms(Function *function) {
    for (size_t at = 0; function->code && at < function->site_count; at++) {
        function->sites[at].form = (unsigned char)function->code->co_code_adaptive[function->sites[at].offset];
    }
}

// The interpreter calls this with a code object's record, if it has one, while its bytecode is still there.
static void on_code_freed(void *record) {
    Function *function = record;
    if (function) {
        note_forms(function);
        function->code = NULL;
    }
}

static Function *function_of(PyObject *code) {
    void *known = NULL;
    if (PyUnstable_Code_GetExtra(code, extra_index, &known) == 0 && known) {
        return known;
    }
    const uint64_t allocated_before = allocations();
    Function *function = checked(calloc(1, sizeof(Function)));
    function->code = (PyCodeObject *)code;
    function->line = function->code->co_firstlineno;
    function->file = copy_of(function->code->co_filename);
    function->name = copy_of(function->code->co_qualname);
    function->without_callers = (Stack){.function = function, .depth = DEEPEST_STACK};
    read_bytecode(function);
    function->next = functions;
    functions = function;
    checked(PyUnstable_Code_SetExtra(code, extra_index, function) == 0 ? function : NULL);
    last_seen[ALLOCATIONS] += allocations() - allocated_before;
    return function;
}

static int compare_offsets(const void *one, const void *other) {
    return ((const Site *)one)->offset - ((const Site *)other)->offset;
}

static Site *site_at(const Function *function, int offset) {
    const Site wanted = {.offset = offset};
    return function->sites ? bsearch(&wanted, function->sites, function->site_count, sizeof(Site), compare_offsets)
                           : NULL;
}

// A recursive call leads back to the stack that the function already has.
static Stack *new_callee(Stack *caller, Function *function) {
    for (Stack *above = caller; above; above = above->caller) {
        if (above->function == function) {
            return above;
        }
    }
    Stack *callee = checked(calloc(1, sizeof(Stack)));
    *callee = (Stack){.function = function, .caller = caller, .depth = caller->depth + 1};
    stacks[stack_count++] = callee;
    return callee;
}

static Stack *callee_of(Stack *caller, Function *function) {
    const uint64_t multiplier = 0x9E3779B97F4A7C15U;
    const uint64_t hash = (((uint64_t)(uintptr_t)caller * multiplier) + (uintptr_t)function) * multiplier;
    size_t slot = (hash >> 32U) % CALL_SLOTS;
    for (; calls[slot].callee; slot = (slot + 1) % CALL_SLOTS) {
        if (calls[slot].caller == caller && calls[slot].function == function) {
            return calls[slot].callee;
        }
    }
    if (caller->depth >= DEEPEST_STACK || call_count == MOST_CALLS) {
        return &function->without_callers;
    }
    call_count++;
    calls[slot] = (Call){caller, function, new_callee(caller, function)};
    return calls[slot].callee;
}

// Forgets all counts, and keeps the records, to which running threads point.
static void forget_counts(void) {
    skip_gains();
    outside.counts.length = 0;
    for (size_t at = 0; at < stack_count; at++) {
        stacks[at]->counts.length = 0;
    }
    for (Function *function = functions; function; function = function->next) {
        function->without_callers.counts.length = 0;
        for (size_t at = 0; at < function->site_count; at++) {
            function->sites[at].executions = 0;
        }
    }
}

#endif
