// Calls a C function from Python without libffi, which takes longer than the rest of a launch.
//
// No header of Python's is included, since many machines lack them. All of this is its stable ABI.
#include <stdint.h>

typedef struct object object;
typedef uintptr_t word;

struct method {
    const char *name;
    object *(*function)(object *self, object *const *arguments, long count);
    int flags;
    const char *doc;
};
#define METH_FASTCALL 0x80

object *PyCFunction_NewEx(struct method *, object *self, object *module);
object *PyObject_Vectorcall(object *, object *const *arguments, word count, object *names);
object *PyLong_FromLong(long), *PyErr_Occurred(void);
word PyLong_AsUnsignedLongMask(object *);
char *PyBytes_AsString(object *);
void *PyCapsule_GetPointer(object *, const char *name), *PyEval_SaveThread(void);
void PyEval_RestoreThread(void *), PyErr_Clear(void);

// The start of the table that cffi gives its compiled modules.
static struct {
    void *others[10];
    object *(*from_pointer)(word, object *type);
    word (*to_pointer)(object *, object *type);
} *cffi;

// As quick_call.py packs it. A type is one of these numbers, or else cffi's object for a pointer.
enum { INTEGER, BYTE, TEXT };
#define MOST_PARAMETERS 12
struct target {
    word (*address)(word, word, word, word, word, word, word, word, word, word, word, word);
    object *function;
    long count;
    word result, parameters[];
};

static object *call(object *self, object *const *arguments, long count) {
    const struct target *target = (const struct target *)PyBytes_AsString(self);
    if (count != target->count || count > MOST_PARAMETERS)
        return PyObject_Vectorcall(target->function, arguments, count, 0);
    word w[MOST_PARAMETERS] = {0};
    for (long i = 0; i < count; i++) {
        word type = target->parameters[i];
        w[i] = type < TEXT    ? PyLong_AsUnsignedLongMask(arguments[i])
               : type == TEXT ? (word)PyBytes_AsString(arguments[i])
                              : cffi->to_pointer(arguments[i], (object *)type);
        if (w[i] == (type < TEXT ? UINTPTR_MAX : 0) && PyErr_Occurred()) {
            PyErr_Clear(); // cffi takes more kinds of value, and explains the rest.
            return PyObject_Vectorcall(target->function, arguments, count, 0);
        }
    }
    // On 64-bit Linux each such argument takes a word, and a function ignores any beyond its own.
    void *thread = PyEval_SaveThread();
    word result =
        target->address(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11]);
    PyEval_RestoreThread(thread);
    if (target->result > TEXT)
        return cffi->from_pointer(result, (object *)target->result);
    return PyLong_FromLong(target->result == BYTE ? (uint8_t)result : (int)result);
}

object *bind(object *cffi_table, object *target) {
    static struct method method = {"quick_call", call, METH_FASTCALL, 0};
    cffi = PyCapsule_GetPointer(cffi_table, "cffi");
    return cffi ? PyCFunction_NewEx(&method, target, 0) : 0;
}
