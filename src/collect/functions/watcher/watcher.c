// An extension module that books what the interpreter's counters gain to the Python function that is running.
//
// Loading it starts it. It writes a file to the folder $PYSTATS_WATCH_FOLDER whenever the interpreter writes a dump.
// With $PYSTATS_WATCH_SITES set it counts the executions of each site instead. That needs a launch of its own, because
// instruction events switch specialization off, which the events for entering and leaving a function do not.

#include "output.h"

#include <dlfcn.h>
#include <pthread.h>

#if PY_VERSION_HEX < 0x030D0000
#define PyUnstable_AtExit _Py_AtExit
#endif

// sys.monitoring assigns this number to no kind of tool.
enum { TOOL = 4 };

static char *folder;
static PyObject *disable, *real_clear, *real_dump;
// Both belong to gil.c, which calls the first with each condition variable that is signalled.
static void (**signal_hook)(pthread_cond_t *);
static pthread_cond_t *gil_released;

// The calls that this thread is in.
static _Thread_local struct {
    Stack **stacks;
    size_t depth, capacity;
} thread;

static Counts *running(void) { return thread.depth ? &thread.stacks[thread.depth - 1]->counts : &outside.counts; }

// The interpreter makes an int of each event's offset, which is an allocation unless it is a small one.
static uint64_t allocated_for(PyObject *offset) { return ACTIVE_STATS() && Py_REFCNT(offset) == 1; }

static PyObject *enter(Function *function, PyObject *offset, uint64_t instructions_run) {
    Stack *callee = callee_of(thread.depth ? thread.stacks[thread.depth - 1] : &outside, function);
    book(running(), (Foreign){allocated_for(offset), ACTIVE_STATS() ? instructions_run : 0, &callee->counts});
    if (thread.depth == thread.capacity) {
        thread.capacity = (2 * thread.capacity) + DEEPEST_STACK;
        thread.stacks = (Stack **)checked(realloc((void *)thread.stacks, thread.capacity * sizeof(Stack *)));
    }
    thread.stacks[thread.depth++] = callee;
    Py_RETURN_NONE;
}

// Every event's first two arguments are the code object and the offset in it.
#define CALLBACK(name) \
    static PyObject *name(PyObject *Py_UNUSED(self), PyObject *const *args, Py_ssize_t Py_UNUSED(count))

CALLBACK(on_start) {
    Function *function = function_of(args[0]);
    return enter(function, args[1], function->prologue);
}

CALLBACK(on_resume) { return enter(function_of(args[0]), args[1], 1); }

CALLBACK(on_throw) { return enter(function_of(args[0]), args[1], 0); }

CALLBACK(on_leave) {
    Function *function = function_of(args[0]);
    // It is not on top if it began before the watch did, or a library such as greenlet has switched stacks.
    size_t depth = thread.depth;
    while (depth && thread.stacks[depth - 1]->function != function) {
        depth--;
    }
    Stack *leaving = depth ? thread.stacks[depth - 1] : &function->without_callers;
    book(&leaving->counts, (Foreign){.allocations = allocated_for(args[1])});
    if (depth) {
        thread.depth--;
        memmove((void *)&thread.stacks[depth - 1], (void *)&thread.stacks[depth],
                (thread.depth + 1 - depth) * sizeof(Stack *));
    }
    if (!thread.depth) {
        free((void *)thread.stacks);
        thread.stacks = NULL;
        thread.capacity = 0;
    }
    Py_RETURN_NONE;
}

CALLBACK(on_instruction) {
    Site *site = site_at(function_of(args[0]), (int)PyLong_AsLong(args[1]));
    if (!site) {
        return Py_NewRef(disable);
    }
    site->executions += ACTIVE_STATS() != NULL;
    Py_RETURN_NONE;
}

// All threads share the counters, and no event tells when they take turns. The GIL's own signal does: the thread that
// lets go sends it while no other can run yet.
static void on_signal(pthread_cond_t *condition) {
    if (condition == gil_released) {
        book(running(), (Foreign){0});
    }
}

static void learn_signal(pthread_cond_t *condition) {
    gil_released = condition;
    *signal_hook = on_signal;
}

static int follow_threads(void) {
    signal_hook = (void (**)(pthread_cond_t *))dlsym(RTLD_DEFAULT, "pystats_signal_hook");
    if (signal_hook) {
        *signal_hook = learn_signal;
        PyEval_RestoreThread(PyEval_SaveThread());
    }
    if (!gil_released) {
        PyErr_SetString(PyExc_RuntimeError, "pystats cannot follow this interpreter's threads: it preloads no library");
        return -1;
    }
    return 0;
}

static void save(void) {
    book(running(), (Foreign){0});
    write_file(folder);
}

static void on_exit_of_python(void *Py_UNUSED(data)) {
    *signal_hook = NULL;
    save();
}

static PyObject *start_afresh_after(PyObject *real) {
    PyObject *result = PyObject_CallNoArgs(real);
    forget_counts();
    return result;
}

static PyObject *on_clear(PyObject *Py_UNUSED(self), PyObject *Py_UNUSED(none)) {
    return start_afresh_after(real_clear);
}

static PyObject *on_dump(PyObject *Py_UNUSED(self), PyObject *Py_UNUSED(none)) {
    save();
    return start_afresh_after(real_dump);
}

static int succeeded(PyObject *result) {
    Py_XDECREF(result);
    return result != NULL;
}

// Puts `method` in the place of the function of that name in sys, and returns that.
static PyObject *replace_in_sys(PyMethodDef *method) {
    PyObject *real = Py_XNewRef(PySys_GetObject(method->ml_name));
    PyObject *ours = checked(PyCFunction_New(method, NULL));
    PySys_SetObject(method->ml_name, ours);
    Py_DECREF(ours);
    return real;
}

// Each method is named after its event.
static int subscribe(PyObject *monitoring, PyMethodDef *methods) {
    PyObject *events = checked(PyObject_GetAttrString(monitoring, "events"));
    int is_well = succeeded(PyObject_CallMethod(monitoring, "use_tool_id", "is", TOOL, "pystats"));
    long wanted = 0;
    for (PyMethodDef *method = methods; is_well && method->ml_name; method++) {
        PyObject *event = checked(PyObject_GetAttrString(events, method->ml_name));
        wanted += PyLong_AsLong(event);
        PyObject *callback = checked(PyCFunction_New(method, NULL));
        is_well = succeeded(PyObject_CallMethod(monitoring, "register_callback", "iNN", TOOL, event, callback));
    }
    Py_DECREF(events);
    return is_well && succeeded(PyObject_CallMethod(monitoring, "set_events", "il", TOOL, wanted)) ? 0 : -1;
}

static int find_counters(void) {
    const int was_on = ACTIVE_STATS() != NULL;
    if (!succeeded(PyObject_CallNoArgs(PySys_GetObject("_stats_on")))) {
        return -1;
    }
    stats = ACTIVE_STATS();
    list_counters();
    return was_on || succeeded(PyObject_CallNoArgs(PySys_GetObject("_stats_off"))) ? 0 : -1;
}

#define EVENT(name, callback) {name, _PyCFunction_CAST(callback), METH_FASTCALL, NULL}

static int start(void) {
    static PyMethodDef function_events[] = {
        EVENT("PY_START", on_start),
        EVENT("PY_RESUME", on_resume),
        EVENT("PY_THROW", on_throw),
        EVENT("PY_RETURN", on_leave),
        EVENT("PY_YIELD", on_leave),
        EVENT("PY_UNWIND", on_leave),
        {0},
    };
    static PyMethodDef site_events[] = {EVENT("INSTRUCTION", on_instruction), {0}};
    static PyMethodDef clear = {"_stats_clear", on_clear, METH_NOARGS, NULL};
    static PyMethodDef dump = {"_stats_dump", on_dump, METH_NOARGS, NULL};

    const char *wanted_folder = getenv("PYSTATS_WATCH_FOLDER");
    if (folder || !wanted_folder) {
        return 0;
    }
    folder = checked(strdup(wanted_folder));
    if (find_counters() < 0) {
        return -1;
    }
    book_start_up(&outside.counts);
    PyObject *monitoring = PySys_GetObject("monitoring");
    disable = checked(PyObject_GetAttrString(monitoring, "DISABLE"));
    extra_index = PyUnstable_Eval_RequestCodeExtraIndex(on_code_freed);
    if (follow_threads() < 0 ||
        subscribe(monitoring, getenv("PYSTATS_WATCH_SITES") ? site_events : function_events) < 0) {
        return -1;
    }
    real_clear = replace_in_sys(&clear);
    real_dump = replace_in_sys(&dump);
    // A forked child must not repeat its parent's counts.
    pthread_atfork(NULL, NULL, forget_counts);
    skip_gains();
    return PyUnstable_AtExit(PyInterpreterState_Get(), on_exit_of_python, NULL);
}

// Starts the watch. In a subinterpreter it does nothing: the records belong to the main one.
PyMODINIT_FUNC PyInit_pystats_watcher(void) {
    static PyModuleDef_Slot slots[] = {{Py_mod_multiple_interpreters, Py_MOD_PER_INTERPRETER_GIL_SUPPORTED}, {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "pystats_watcher", .m_slots = slots};
    return start() < 0 ? NULL : PyModuleDef_Init(&module);
}
